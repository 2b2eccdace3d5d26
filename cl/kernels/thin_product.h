/* A matrix product (see parts/ending.h) straight from memory, when staging would not repay itself.
 * A has any steps, so it may be transposed; B and C are row-major.
 *
 * A group takes a stack of register tiles, and cuts the depth of each into interleaved strands for
 * its gangs. Error: `depth` roundings of the sum of the terms' magnitudes. */
#ifndef TERCET_KERNELS_THIN_PRODUCT_H
#define TERCET_KERNELS_THIN_PRODUCT_H

#include "kernels/parts/ending.h"

typedef struct {
    int rows, columns, depth;
    int a_row_step, a_depth_step, b_pitch, c_pitch;
    int b_whole_columns; /* of B, that can be loaded as whole aligned vectors */
    int tiles_a_group, strands;
    Ending ending;
} thin_product_args;

typedef struct {
    int rows, vectors;
} thin_product_variant;

#define thin_product_BUFFERS(READS, WRITES)                                                        \
    READS(float, a) READS(float, b) READS(float, bias) WRITES(float, c)
#define thin_product_VARIANTS(VARIANT)                                                             \
    VARIANT(row_16, ON_CPU_32, 1, 1, 16)                                                           \
    VARIANT(row_8, ON_CPU, 1, 1, 8)                                                                \
    VARIANT(row_1, ON_ANY, 64, 1, 1)                                                               \
    VARIANT(tile_6x4, ON_CPU_32, 1, 6, 4)                                                          \
    VARIANT(tile_6x2, ON_CPU, 1, 6, 2)                                                             \
    VARIANT(tile_8x1, ON_CPU, 1, 8, 1)                                                             \
    VARIANT(tile_4x1, ON_GPU, 32, 4, 1)                                                            \
    VARIANT(tile_8x2, ON_GPU, 16, 8, 2)
KERNEL_SIGNATURE(thin_product)

#endif
