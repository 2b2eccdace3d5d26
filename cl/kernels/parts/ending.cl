#ifndef TERCET_KERNELS_PARTS_ENDING_CL
#define TERCET_KERNELS_PARTS_ENDING_CL

#include "kernels/parts/ending.h"

/* Stores the vector at `column` of a row of C, which has `columns`. */
FUNCTION void end_product(Ending ending, vf sum, GLOBAL float *row, GLOBAL const float *bias,
                          int column, int columns) {
    const int lanes = columns - column;
    sum = vf_mul(sum, vf_splat(ending.alpha));
    if (ending.beta != 0.F)
        sum = vf_madd(vf_splat(ending.beta), vf_load_first(row + column, lanes), sum);
    if (ending.has_bias)
        sum = vf_add(sum, vf_load_first(bias + column, lanes));
    vf_store_first(row + column, ending.clamps ? vf_clamp(sum, ending.low, ending.high) : sum,
                   lanes);
}

#endif
