#include <stdlib.h>

__attribute__((constructor)) static void abort_on_load(void) {
    abort();
}
