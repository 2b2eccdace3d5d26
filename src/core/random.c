#include "core/random.h"

enum {
    TWIST_DISTANCE = 397
};

void random_seed(Random *random, uint64_t seed) {
    uint32_t *words = random->words;
    words[0] = (uint32_t)seed;
    for (uint32_t i = 1; i < RANDOM_WORDS; i++)
        words[i] = 1812433253U * (words[i - 1] ^ words[i - 1] >> 30) + i + (uint32_t)(seed >> 32);
    random->next = RANDOM_WORDS;
}

static void twist(uint32_t *words) {
    for (int i = 0; i < RANDOM_WORDS; i++) {
        const uint32_t joined =
            (words[i] & 0x80000000U) | (words[(i + 1) % RANDOM_WORDS] & 0x7fffffffU);
        words[i] = words[(i + TWIST_DISTANCE) % RANDOM_WORDS] ^ joined >> 1 ^
                   (joined & 1 ? 0x9908b0dfU : 0);
    }
}

uint32_t random_word(Random *random) {
    if (random->next == RANDOM_WORDS) {
        twist(random->words);
        random->next = 0;
    }
    uint32_t word = random->words[random->next++];
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680U;
    word ^= word << 15 & 0xefc60000U;
    return word ^ word >> 18;
}

float random_between(Random *random, float low, float high) {
    return low + (high - low) * ((float)(random_word(random) >> 8) * 0x1p-24F);
}

uint32_t random_below(Random *random, uint32_t bound) {
    const uint32_t uneven = -bound % bound;
    uint32_t word;
    do
        word = random_word(random);
    while (word < uneven);
    return word % bound;
}

void random_shuffle(Random *random, size_t *items, size_t count) {
    for (size_t left = count; left > 1; left--) {
        const size_t chosen = random_below(random, (uint32_t)left);
        const size_t item = items[chosen];
        items[chosen] = items[left - 1];
        items[left - 1] = item;
    }
}
