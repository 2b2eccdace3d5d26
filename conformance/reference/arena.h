/* Zeroed memory that is freed all at once, so that a check reads as its mathematics. A check that
 * cannot have its memory proves nothing, and ends the program. */
#ifndef TERCET_CONFORMANCE_REFERENCE_ARENA_H
#define TERCET_CONFORMANCE_REFERENCE_ARENA_H

#include <stddef.h>

/* Starts as zeros. */
typedef struct Arena {
    struct ArenaBlock *blocks;
} Arena;

__attribute__((returns_nonnull)) void *arena_take(Arena *arena, size_t count, size_t size);
const char *arena_text(Arena *arena, const char *text); /* a copy */
void arena_release(Arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_take(arena, count, sizeof(type)))

#endif
