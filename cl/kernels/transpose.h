/* out[matrix][column][row] = in[matrix][row][column]. A negative in_step reverses the matrices,
 * which turns a convolution's filters into those of its gradient. Exact. */
#ifndef TERCET_KERNELS_TRANSPOSE_H
#define TERCET_KERNELS_TRANSPOSE_H

#include "dialect/signature.h"

#define TRANSPOSE_SIDE 64

typedef struct {
    int matrices, rows, columns;
    int in_pitch, out_pitch;
    int in_step, out_step; /* from one matrix to the next */
    int streams;           /* the result past the cache, being too large for it */
} transpose_args;

typedef NoVariant transpose_variant;

#define transpose_BUFFERS(READS, WRITES) READS(float, input) WRITES(float, output)
#define transpose_VARIANTS(VARIANT) VARIANT(plain, ON_ANY, 32, 0)
KERNEL_SIGNATURE(transpose)

#endif
