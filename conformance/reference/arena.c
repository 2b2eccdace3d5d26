#include "reference/arena.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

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

const char *arena_text(Arena *arena, const char *text) {
    const size_t size = strlen(text) + 1;
    return memcpy(ARENA_NEW(arena, char, size), text, size);
}

void arena_release(Arena *arena) {
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        free(block->memory);
        free(block);
    }
}
