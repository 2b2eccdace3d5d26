/* A 3 x 3 convolution of stride 1 by Winograd's algorithm (see parts/convolution.h), with weights
 * from winograd_weights. A group takes a run of tiles, which may cross rows and images.
 * Error: about (channels + 20) roundings of the terms' magnitudes, taken through |A|, |B| and |G|.
 */
#ifndef TERCET_KERNELS_WINOGRAD_H
#define TERCET_KERNELS_WINOGRAD_H

#include "kernels/parts/convolution.h"

typedef struct {
    Convolution conv;
    Tiling tiling;
    int tiles; /* in all images */
} winograd_args;

typedef RunShape winograd_variant;

#define winograd_BUFFERS(READS, WRITES)                                                            \
    READS(float, input) READS(float, weights) WRITES(float, output) WRITES(float, routes)
#define winograd_VARIANTS(VARIANT)                                                                 \
    VARIANT(f4_7x2, ON_CPU_32, 1, 4, 7, 2)                                                         \
    VARIANT(f4_9x2, ON_CPU_32, 1, 4, 9, 2)                                                         \
    VARIANT(f4_8x3, ON_CPU_32, 1, 4, 8, 3)                                                         \
    VARIANT(f4_6x4, ON_CPU_32, 1, 4, 6, 4)                                                         \
    VARIANT(f4_5x2, ON_CPU_16, 1, 4, 5, 2)                                                         \
    VARIANT(f4_10x1, ON_CPU, 1, 4, 10, 1)                                                          \
    VARIANT(f2_12x2, ON_CPU_32, 1, 2, 12, 2)                                                       \
    VARIANT(f2_6x2, ON_CPU_16, 1, 2, 6, 2)                                                         \
    VARIANT(f2_16x1, ON_GPU, 16, 2, 16, 1)                                                         \
    VARIANT(f2_8x2, ON_GPU, 16, 2, 8, 2)                                                           \
    VARIANT(f2_8x1, ON_GPU, 16, 2, 8, 1)                                                           \
    VARIANT(f2_4x1, ON_GPU, 16, 2, 4, 1)                                                           \
    VARIANT(f2_2x1, ON_GPU, 16, 2, 2, 1)
KERNEL_SIGNATURE(winograd)

#endif
