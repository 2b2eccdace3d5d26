#include "core/hash.h"

#include <endian.h>
#include <string.h>

uint64_t hash_mix(uint64_t value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    const unsigned char *next = bytes;
    uint64_t word;
    hash = hash_mix(hash + size + 1);
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_mix(hash ^ le64toh(word));
    }
    word = 0;
    memcpy(&word, next, size);
    return hash_mix(hash ^ le64toh(word));
}
