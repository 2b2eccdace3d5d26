/* Descent (see parts/descent.h) on a dense layer's matrix, whose gradient, input' * gradient, is
 * made a tile at a time and never stored. For a matrix so large that each pass over it counts.
 * Error: a rounding for each image, and those of `descend`. */
#ifndef TERCET_KERNELS_DESCEND_DENSE_H
#define TERCET_KERNELS_DESCEND_DENSE_H

#include "kernels/parts/descent.h"

typedef struct {
    int rows, input_pitch; /* multiples of 4 */
    int pitch, gradient_pitch, images;
    DescentRule rule;
} descend_dense_args;

typedef struct {
    int rows, vectors;
} descend_dense_variant;

#define descend_dense_BUFFERS(READS, WRITES)                                                       \
    READS(float, input)                                                                            \
    READS(float, gradient)                                                                         \
    READS(Step, state) WRITES(float, momenta) WRITES(float, energies) WRITES(float, weights)
#define descend_dense_VARIANTS(VARIANT)                                                            \
    VARIANT(tile_2x4, ON_CPU, 1, 2, 4) VARIANT(tile_4x1, ON_ANY, 32, 4, 1)
KERNEL_SIGNATURE(descend_dense)

#endif
