/* Each value of a map from the same value of one or two others.
 * Error: that of the dialect's tanh, or two roundings. */
#ifndef TERCET_KERNELS_POINTWISE_H
#define TERCET_KERNELS_POINTWISE_H

#include "dialect/signature.h"
#include "kernels/parts/map.h"
#include "kernels/parts/step.h"

#define POINTWISE_COPY 0
#define POINTWISE_TANH 1
#define POINTWISE_TANH_GRADIENT 2 /* input * (1 - other^2) */
#define POINTWISE_DROPOUT 3       /* input / (1 - rate), or 0 with probability rate */
#define POINTWISE_AFFINE 4        /* a * input + b * other + c, from three rows of factors */

typedef struct {
    Map in, other, out;
    Strips strips;
    int channels;
    int formula;
    float rate;
    int random_stream; /* so that two dropout layers differ */
} pointwise_args;

typedef NoVariant pointwise_variant;

#define pointwise_BUFFERS(READS, WRITES)                                                           \
    READS(float, input)                                                                            \
    READS(float, other) READS(float, factors) READS(Step, state) WRITES(float, output)
#define pointwise_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(pointwise)

#endif
