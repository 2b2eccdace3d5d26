/* A matrix product (see parts/ending.h) whose C is too narrow to fill a vector, or whose few rows
 * would not repay transposing B. Each element is the dot product of a row of A and a row of B',
 * and lanes lie along the depth. For processors: a GPU's strands in thin_product do the same.
 *
 * Error: `depth` roundings of the sum of the terms' magnitudes. */
#ifndef TERCET_KERNELS_DOT_PRODUCT_H
#define TERCET_KERNELS_DOT_PRODUCT_H

#include "kernels/parts/ending.h"

typedef struct {
    int rows, columns, depth;
    int a_pitch, b_pitch, c_pitch;
    Ending ending;
} dot_product_args;

typedef struct {
    int rows, columns; /* of a register tile */
} dot_product_variant;

#define dot_product_BUFFERS(READS, WRITES)                                                         \
    READS(float, a) READS(float, b) READS(float, bias) WRITES(float, c)
#define dot_product_VARIANTS(VARIANT)                                                              \
    VARIANT(tile_4x1, ON_CPU, 1, 4, 1)                                                             \
    VARIANT(tile_1x4, ON_CPU, 1, 1, 4)                                                             \
    VARIANT(tile_3x3, ON_CPU, 1, 3, 3)
KERNEL_SIGNATURE(dot_product)

#endif
