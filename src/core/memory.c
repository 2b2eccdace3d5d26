#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/fault.h"

static void *refuse(size_t count, size_t size) {
    status_explain("out of memory: %.0f more bytes are needed", (double)count * (double)size);
    return NULL;
}

static void *counted(void *memory, size_t count, size_t size) {
    if (!memory)
        return refuse(count, size);
    fault_count_resource(+1);
    return memory;
}

void *memory_zeroed(size_t count, size_t size) {
    return counted(fault_strikes() ? NULL : calloc(count ? count : 1, size), count, size);
}

void *memory_resized(void *old, size_t count, size_t size) {
    const bool is_new = !old;
    void *memory = fault_strikes() ? NULL : reallocarray(old, count ? count : 1, size);
    return memory && !is_new ? memory : counted(memory, count, size);
}

void *memory_aligned(size_t alignment, size_t bytes) {
    void *memory = NULL;
    if (fault_strikes() || posix_memalign(&memory, alignment, bytes ? bytes : 1) != 0)
        memory = NULL;
    return counted(memory, bytes, 1);
}

char *memory_printf(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (fault_strikes() || vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    return counted(text, strlen(format), 1);
}

void memory_free(void *memory) {
    if (memory)
        fault_count_resource(-1);
    free(memory);
}

void memory_free_variable(void *variable) {
    void *memory;
    memcpy(&memory, variable, sizeof memory);
    memory_free(memory);
}
