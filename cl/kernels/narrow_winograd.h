/* A 3 x 3 convolution of unsigned bytes by Winograd's F(2 x 2, 3 x 3) or F(4 x 4, 3 x 3), exact in
 * integers (see parts/narrow.h). Where the definition needs 36 products of 16-bit pairs they need
 * 16 and 9, so they win on processors that multiply bytes only by widening them.
 *
 * For tiles of 2 x 2 the filters are transformed with 2 G, which makes the sums four times too
 * large; so are the biases, and the scales are a quarter. For 4 x 4 it is 24 G. Those sums are
 * known only modulo 2^32, which leaves 26 bits of each, and the biases take back
 * NARROW_TILE_OFFSET.
 *
 * A vector of input words becomes two of pairs, its even and then its odd bytes. For each position
 * of a tile, column by column, the weights have a row for each of those pairs in that order. */
#ifndef TERCET_KERNELS_NARROW_WINOGRAD_H
#define TERCET_KERNELS_NARROW_WINOGRAD_H

#include "kernels/parts/narrow.h"

#define NARROW_TILE_SIDE(shape) ((shape).form == NARROW_SHALLOW ? 4 : 2)
#define NARROW_TILE_OFFSET (1 << 25)

typedef struct {
    Narrow conv;
    int tiles;
    int position_step; /* words of scratch */
} narrow_winograd_args;

typedef NarrowShape narrow_winograd_variant;

#define narrow_winograd_BUFFERS(READS, WRITES)                                                     \
    READS(int, input) READS(int, weights) WRITES(int, output)
#define narrow_winograd_VARIANTS(VARIANT)                                                          \
    VARIANT(f2_10x2, ON_CPU_32, 1, FORMAT_BYTE, 10, 2, NARROW_ANY)                                 \
    VARIANT(f2_5x2, ON_CPU_16, 1, FORMAT_BYTE, 5, 2, NARROW_ANY)                                   \
    VARIANT(f4_10x2, ON_CPU_32, 1, FORMAT_BYTE, 10, 2, NARROW_SHALLOW)                             \
    VARIANT(f4_5x2, ON_CPU_16, 1, FORMAT_BYTE, 5, 2, NARROW_SHALLOW)
KERNEL_SIGNATURE(narrow_winograd)

#endif
