#include "core/finite.h"

#include <stdint.h>
#include <string.h>

/* Without a branch, so that the compiler can use vectors. */
bool all_finite(const float *values, size_t count) {
    const uint32_t exponent = 0x7f800000;
    const uint32_t exponent_unit = 0x00800000;
    uint32_t carries = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        carries |= (bits & exponent) + exponent_unit;
    }
    return !(carries >> 31);
}

tc_status check_images(const float *images, size_t first, size_t count, size_t values) {
    for (size_t i = first; i < first + count; i++)
        if (!all_finite(images + i * values, values))
            return FAIL(TC_BAD_DATA, "image %zu has a pixel that is not a finite number", i);
    return TC_OK;
}
