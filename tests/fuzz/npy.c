/* NumPy arrays, as rows and as pictures. */
#include <string.h>

#include "fuzz.h"

void fuzz(char *bytes, size_t size) {
    if (strncmp(bytes, "\x93NUMPY", 6) != 0)
        return;
    const char *path = fuzz_save(bytes, size);
    fuzz_read_records(path);
    fuzz_read_picture(path);
}
