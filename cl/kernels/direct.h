/* A convolution of any size and stride, by its definition (see parts/convolution.h).
 * Error: at most (taps * channels + 1) roundings of the sum of the terms' magnitudes. */
#ifndef TERCET_KERNELS_DIRECT_H
#define TERCET_KERNELS_DIRECT_H

#include "kernels/parts/convolution.h"

typedef struct {
    Convolution conv;
    Strips strips; /* of pairs of rows */
} direct_args;

typedef TileShape direct_variant;

#define direct_BUFFERS(READS, WRITES)                                                              \
    READS(float, input) READS(float, weights) WRITES(float, output) WRITES(float, routes)
#define direct_VARIANTS(VARIANT)                                                                   \
    VARIANT(grey_6x2, ON_CPU_32, 1, 6, 2, 3, 1)                                                    \
    VARIANT(grey_10x1, ON_CPU_32 | ON_GPU, 16, 10, 1, 3, 1)                                        \
    VARIANT(grey_6x1, ON_CPU_16 | ON_GPU, 16, 6, 1, 3, 1)                                          \
    VARIANT(grey_2x1, ON_GPU, 8, 2, 1, 3, 1)                                                       \
    VARIANT(colour_6x1, ON_GPU, 16, 6, 1, 3, 3)                                                    \
    VARIANT(three_6x2, ON_CPU_32, 1, 6, 2, 3, 0)                                                   \
    VARIANT(three_10x1, ON_CPU_32, 1, 10, 1, 3, 0)                                                 \
    VARIANT(three_6x1, ON_CPU_16 | ON_GPU, 16, 6, 1, 3, 0)                                         \
    VARIANT(any_6x2, ON_CPU_32, 1, 6, 2, 1, 0)                                                     \
    VARIANT(any_4x2, ON_GPU, 16, 4, 2, 1, 0)                                                       \
    VARIANT(any_6x1, ON_CPU, 1, 6, 1, 1, 0)                                                        \
    VARIANT(any_2x1, ON_GPU, 8, 2, 1, 1, 0)
KERNEL_SIGNATURE(direct)

#endif
