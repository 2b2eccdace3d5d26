#ifndef TERCET_PIXELS_BYTES_H
#define TERCET_PIXELS_BYTES_H

#include <stddef.h>
#include <stdint.h>

/* From values between 0 and 1. An 8-bit picture gets its own bytes back. */
static inline void make_bytes(const float *values, size_t count, uint8_t *bytes) {
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(int)(values[i] * UINT8_MAX + 0.5F);
}

#endif
