/* Linked in with --wrap, this ends a program that allocates after its first frame has come. In a
 * static program that covers the C library and OpenMP too. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "tercet/pixels.h"

static bool has_begun;

static void refuse(const char *name) {
    if (!has_begun)
        return;
    has_begun = false;
    fprintf(stderr, "%s was called while predicting\n", name);
    _Exit(EXIT_FAILURE);
}

#define WRAP(Result, name, parameters, arguments, action)                                          \
    Result __real_##name parameters;                                                               \
    Result __wrap_##name parameters;                                                               \
    Result __wrap_##name parameters {                                                              \
        action;                                                                                    \
        return __real_##name arguments;                                                            \
    }
#define GUARD(Result, name, parameters, arguments)                                                 \
    WRAP(Result, name, parameters, arguments, refuse(#name))

WRAP(tc_status, tc_pixels_fit, (const tc_pixels *pixels, const tc_fit *fit, float *values),
     (pixels, fit, values), has_begun = true)
GUARD(void *, malloc, (size_t size), (size))
GUARD(void *, calloc, (size_t count, size_t size), (count, size))
GUARD(void *, realloc, (void *old, size_t size), (old, size))
GUARD(void *, memalign, (size_t alignment, size_t size), (alignment, size))
GUARD(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
GUARD(int, posix_memalign, (void **memory, size_t alignment, size_t size),
      (memory, alignment, size))
