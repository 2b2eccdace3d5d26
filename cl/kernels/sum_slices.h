/* Adds up matrices that lie one after another, and ends as a product does (see parts/ending.h).
 * A group takes a few vectors of the result, and cuts the slices of each into interleaved strands
 * for its gangs. Error: a rounding for each slice. */
#ifndef TERCET_KERNELS_SUM_SLICES_H
#define TERCET_KERNELS_SUM_SLICES_H

#include "kernels/parts/ending.h"

typedef struct {
    int rows, columns, slices;
    int pitch, slice_step; /* of the matrices, whose rows are whole vectors */
    int c_pitch;
    int vectors_a_group, strands;
    Ending ending;
} sum_slices_args;

typedef NoVariant sum_slices_variant;

#define sum_slices_BUFFERS(READS, WRITES) READS(float, matrices) READS(float, bias) WRITES(float, c)
#define sum_slices_VARIANTS(VARIANT) VARIANT(plain, ON_ANY, 64, 0)
KERNEL_SIGNATURE(sum_slices)

#endif
