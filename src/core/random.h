/* MT19937, for weights and shuffles. A seed gives the same numbers on every machine. */
#ifndef TERCET_CORE_RANDOM_H
#define TERCET_CORE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

enum {
    RANDOM_WORDS = 624
};

typedef struct Random {
    uint32_t words[RANDOM_WORDS];
    int next;
} Random;

/* A seed below 2^32 gives the sequence that the generator's authors publish for it. */
void random_seed(Random *random, uint64_t seed);
uint32_t random_word(Random *random);

/* In [low, high), on a grid of 2^24 values. */
float random_between(Random *random, float low, float high);

/* In [0, bound), without bias. */
uint32_t random_below(Random *random, uint32_t bound);

void random_shuffle(Random *random, size_t *items, size_t count);

#endif
