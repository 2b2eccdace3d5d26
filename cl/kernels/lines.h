/* Two convolutions joined by a line buffer: a direct 3 x 3 one that pools, then a Winograd one.
 * The map between them never exists whole. Each group keeps its last few lines in a ring, which
 * stays in cache, and takes whole images. The sums are those of `direct` and `winograd`. */
#ifndef TERCET_KERNELS_LINES_H
#define TERCET_KERNELS_LINES_H

#include "kernels/parts/convolution.h"

typedef struct {
    Convolution first, second; /* first.out and second.in describe one group's ring */
    Tiling tiling;
    int images, ring_floats;
} lines_args;

typedef struct {
    RunShape run;
    TileShape tile;
} lines_variant;

#define lines_BUFFERS(READS, WRITES)                                                               \
    READS(float, input)                                                                            \
    READS(float, first_weights)                                                                    \
    READS(float, second_weights) WRITES(float, rings) WRITES(float, output)
#define lines_VARIANTS(VARIANT)                                                                    \
    VARIANT(grey_f4_7x2, ON_CPU_32, 1, {4, 7, 2}, {6, 2, 3, 1})                                    \
    VARIANT(grey_f4_9x2, ON_CPU_32, 1, {4, 9, 2}, {10, 1, 3, 1})                                   \
    VARIANT(f4_7x2, ON_CPU_32, 1, {4, 7, 2}, {6, 2, 3, 0})                                         \
    VARIANT(f4_8x3, ON_CPU_32, 1, {4, 8, 3}, {6, 2, 3, 0})                                         \
    VARIANT(f4_5x2, ON_CPU_16, 1, {4, 5, 2}, {6, 1, 3, 0})                                         \
    VARIANT(grey_f2_14x1, ON_GPU, 16, {2, 14, 1}, {4, 1, 3, 1})                                    \
    VARIANT(f2_14x1, ON_GPU, 16, {2, 14, 1}, {4, 1, 3, 0})
KERNEL_SIGNATURE(lines)

#endif
