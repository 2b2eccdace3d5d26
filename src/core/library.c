#include "core/library.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* Is shown the program first, and stops there: 1 if it names a dynamic linker, and else -1. */
static int find_dynamic_linker(struct dl_phdr_info *program, size_t size, void *context) {
    (void)size, (void)context;
    for (int i = 0; i < program->dlpi_phnum; i++)
        if (program->dlpi_phdr[i].p_type == PT_INTERP)
            return 1;
    return -1;
}

bool library_can_load(void) {
    return dl_iterate_phdr(find_dynamic_linker, NULL) > 0;
}

bool library_load(const char *file, const Symbol *symbols, size_t count) {
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; library && i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return false;
        memcpy(symbols[i].pointer, &address, sizeof address);
    }
    return library;
}
