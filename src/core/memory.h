/* Host memory. Every allocation of the library comes through here, so that each can be failed. */
#ifndef TERCET_CORE_MEMORY_H
#define TERCET_CORE_MEMORY_H

#include <stddef.h>

#include "core/status.h"

/* Each returns NULL, with the message set, if count * size overflows or cannot be had. */
void *memory_zeroed(size_t count, size_t size);
void *memory_resized(void *old, size_t count, size_t size); /* keeps `old` on failure */
void *memory_aligned(size_t alignment, size_t bytes);       /* not zeroed */
PRINTF_LIKE(1) char *memory_printf(const char *format, ...);
void memory_free(void *memory);

/* Points `pointer` at `count` zeroed elements, and gives a status. */
#define ALLOCATE(pointer, count)                                                                   \
    (((pointer) = memory_zeroed(count, sizeof *(pointer))) ? TC_OK : TC_OUT_OF_MEMORY)

/* Marks a local pointer, which must be initialised, to be freed when its scope ends. */
#define AUTO_FREE __attribute__((cleanup(memory_free_variable)))
void memory_free_variable(void *variable);

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
