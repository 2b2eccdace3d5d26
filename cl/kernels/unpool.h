/* The gradient of pooling (see parts/pooling.h): each pixel of the input gathers from the windows
 * that cover it. Both maps have whole vectors of channels.
 * Error: a rounding for each window that covers a pixel. */
#ifndef TERCET_KERNELS_UNPOOL_H
#define TERCET_KERNELS_UNPOOL_H

#include "kernels/parts/pooling.h"

typedef struct {
    Pooling pooling;
    Strips strips; /* of the input */
} unpool_args;

typedef NoVariant unpool_variant;

#define unpool_BUFFERS(READS, WRITES)                                                              \
    READS(float, gradient) READS(float, routes) WRITES(float, input_gradient)
#define unpool_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(unpool)

#endif
