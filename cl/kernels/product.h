/* A matrix product (see parts/ending.h) with both operands staged in scratch; either may be
 * transposed.
 *
 * A group takes a block of C and walks the depth in steps. At each it stages B, and then each slab
 * of A's rows in turn, whose register tiles go to the gangs. On a GPU a block is one slab and a
 * gang has one tile, which stays in registers to the end. On a processor a block is many slabs, B
 * stays in cache for all of them, and each step adds to C.
 *
 * A product with little else to share out is also cut along its depth, into slices that write a C
 * each. Error: `depth` roundings of the sum of the terms' magnitudes. */
#ifndef TERCET_KERNELS_PRODUCT_H
#define TERCET_KERNELS_PRODUCT_H

#include "kernels/parts/ending.h"

typedef struct {
    int rows, columns, depth;
    int a_pitch, b_pitch, c_pitch;
    int a_is_transposed, b_is_transposed;
    int block_rows;
    int slice_depth, slice_floats;
    Ending ending;
} product_args;

typedef struct {
    int rows, vectors; /* of a register tile */
    int down, across;  /* tiles in a slab */
    int step;          /* of the depth; whole vectors */
    int is_resident;   /* a tile to a gang, and the next step is fetched during this one */
} product_variant;

/* A's staged rows are a little longer than a step, to keep them on different banks. */
#define PRODUCT_A_PITCH(variant, skew) ((variant).step + (skew))
#define PRODUCT_A_FLOATS(variant, skew)                                                            \
    (((variant).rows * (variant).down + 3) / 4 * 4 * PRODUCT_A_PITCH(variant, skew))
#define PRODUCT_B_FLOATS(variant, lanes)                                                           \
    ((variant).step * (variant).across * (variant).vectors * (lanes))

#define product_BUFFERS(READS, WRITES)                                                             \
    READS(float, a) READS(float, b) READS(float, bias) WRITES(float, c)
#define product_VARIANTS(VARIANT)                                                                  \
    VARIANT(cached_6x4, ON_CPU_32, 1, 6, 4, 2, 4, 384, 0)                                          \
    VARIANT(cached_12x2, ON_CPU_32, 1, 12, 2, 1, 8, 384, 0)                                        \
    VARIANT(cached_6x2, ON_CPU_16, 1, 6, 2, 2, 8, 384, 0)                                          \
    VARIANT(block_128x128, ON_GPU, 32, 8, 2, 16, 2, 32, 1)                                         \
    VARIANT(block_96x64, ON_GPU, 16, 6, 2, 16, 1, 32, 1)                                           \
    VARIANT(block_64x64, ON_GPU, 16, 8, 1, 8, 2, 32, 1)                                            \
    VARIANT(block_32x64, ON_GPU, 16, 4, 1, 8, 2, 32, 1)                                            \
    VARIANT(block_64x32, ON_GPU, 16, 4, 1, 16, 1, 32, 1)
KERNEL_SIGNATURE(product)

#endif
