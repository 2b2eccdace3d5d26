/* Shared libraries that are opened at run time, so that a program starts without them. */
#ifndef TERCET_CORE_LIBRARY_H
#define TERCET_CORE_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Symbol {
    const char *name;
    void *pointer; /* the address of a function pointer */
} Symbol;

/* False in a program linked with -static, where a library would get a second C library that was
 * never started, and crash in it. */
bool library_can_load(void);

/* Whether the library is there and has every symbol. It stays loaded: drivers start threads. */
bool library_load(const char *file, const Symbol *symbols, size_t count);

#endif
