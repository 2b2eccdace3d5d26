/* A kernel as the host sees it. The build makes one of these from each kernel's header. */
#ifndef TERCET_DEVICE_KERNEL_H
#define TERCET_DEVICE_KERNEL_H

#include <stdbool.h>
#include <stddef.h>

#include "dialect/signature.h"
#include "simd/entry.h"

enum {
    KERNEL_MOST_BUFFERS = 8,
    KERNEL_MOST_ARGS_BYTES = 256
};

typedef struct Variant {
    const char *label;
    int targets;
    int gangs;          /* in a group on a GPU, if the device allows as many */
    const char *fields; /* as the initialiser's text */
    const void *values; /* the kernel's NAME_variant */
} Variant;

typedef struct tc_kernel {
    const char *name;
    size_t args_bytes;
    int buffer_count;
    const bool *writes; /* for each buffer */
    int variant_count;
    const Variant *variants;

    const SimdEntry *const *simd_entries; /* by level, then by variant */
    const char *opencl_source;
    const void *cuda_fatbin;
} Kernel;

#endif
