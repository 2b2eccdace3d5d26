/* A 3 x 3 convolution of unsigned bytes by Winograd's F(2 x 2, 3 x 3), exact in integers (see
 * parts/narrow.h). It needs 16 products of 16-bit pairs where the definition needs 36, so it wins
 * on processors that multiply bytes only by widening them.
 *
 * The filters are transformed with 2 G, which makes the sums four times too large; so are the
 * biases, and the scales are a quarter. A vector of input words becomes two of pairs, its even and
 * then its odd bytes, and for each position of a tile, column by column, the weights have a row for
 * each of those pairs in that order. */
#ifndef TERCET_KERNELS_NARROW_WINOGRAD_H
#define TERCET_KERNELS_NARROW_WINOGRAD_H

#include "kernels/parts/narrow.h"

typedef struct {
    Narrow conv;
    int windows;
    int position_step; /* words of scratch */
} narrow_winograd_args;

typedef NarrowShape narrow_winograd_variant;

#define narrow_winograd_BUFFERS(READS, WRITES)                                                     \
    READS(int, input) READS(int, weights) WRITES(int, output)
#define narrow_winograd_VARIANTS(VARIANT)                                                          \
    VARIANT(bytes_10x2, ON_CPU_32, 1, FORMAT_BYTE, 10, 2, NARROW_ANY)                              \
    VARIANT(bytes_5x2, ON_CPU_16, 1, FORMAT_BYTE, 5, 2, NARROW_ANY)
KERNEL_SIGNATURE(narrow_winograd)

#endif
