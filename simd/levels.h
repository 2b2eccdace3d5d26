/* The instruction-set levels that kernels are built for, and which of them this processor has. */
#ifndef TERCET_SIMD_LEVELS_H
#define TERCET_SIMD_LEVELS_H

#include "device/device.h"

typedef struct SimdLevel {
    const char *name;
    int lanes, target;
    ByteProduct bytes;
    bool (*is_supported)(void); /* by this build and this processor */
} SimdLevel;

/* In the order of a kernel's simd_entries, best first. */
extern const SimdLevel SIMD_LEVEL_TABLE[];
extern const int SIMD_LEVEL_COUNT;

#endif
