/* A 64-bit checksum against accidents, not against attackers. Its values are stored in files. */
#ifndef TERCET_CORE_HASH_H
#define TERCET_CORE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* A bijection in which every bit of the input stirs every bit of the result (SplitMix64's). */
uint64_t hash_mix(uint64_t value);

/* Continues from `hash`, which is 0 for a first piece. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

#endif
