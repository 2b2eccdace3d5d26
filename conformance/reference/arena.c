#include "reference/arena.h"

#include <err.h>
#include <stdlib.h>

typedef struct ArenaBlock {
    void *memory;
    struct ArenaBlock *next;
} ArenaBlock;

void *arena_take(Arena *arena, size_t count, size_t size) {
    ArenaBlock *block = malloc(sizeof *block);
    void *memory = calloc(count ? count : 1, size);
    if (!block || !memory)
        errx(EXIT_FAILURE, "out of memory");
    *block = (ArenaBlock){memory, arena->blocks};
    arena->blocks = block;
    return memory;
}

void arena_release(Arena *arena) {
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        free(block->memory);
        free(block);
    }
}
