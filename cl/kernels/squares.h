/* output[i] = i * i: the known answer that a driver gives before it is trusted. */
#ifndef TERCET_KERNELS_SQUARES_H
#define TERCET_KERNELS_SQUARES_H

#include "dialect/signature.h"

typedef struct {
    int count;
} squares_args;

typedef NoVariant squares_variant;

#define squares_BUFFERS(READS, WRITES) WRITES(float, output)
#define squares_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(squares)

#endif
