/* Pooling (see parts/pooling.h). With a window of one pixel it is a ReLU or a hard tanh.
 * Error: none for maxima; a rounding for each term of a mean. */
#ifndef TERCET_KERNELS_POOL_H
#define TERCET_KERNELS_POOL_H

#include "kernels/parts/pooling.h"

typedef struct {
    Pooling pooling;
    Strips strips; /* of the output */
} pool_args;

typedef NoVariant pool_variant;

#define pool_BUFFERS(READS, WRITES) READS(float, input) WRITES(float, output) WRITES(float, routes)
#define pool_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(pool)

#endif
