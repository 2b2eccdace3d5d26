/* From the totals of `moments`, the factors with which `pointwise` applies batch normalisation:
 *
 *     forward   out = scale * (in - mean) / deviation + shift
 *     back      in' = scale / deviation * (out' - mean of out' - z * mean of (out' * z))
 *
 * with z = (in - mean) / deviation. Going forward, `results` is the running mean, which the moments
 * were centred on, and the running variance; going back, the gradients of scale and shift. Every
 * buffer holds rows of `pitch` floats. */
#ifndef TERCET_KERNELS_BATCH_NORM_H
#define TERCET_KERNELS_BATCH_NORM_H

#include "dialect/signature.h"

/* The rows of `factors`, of which the last two are kept from going forward for going back. */
#define FACTOR_OF_INPUT 0
#define FACTOR_OF_OTHER 1
#define FACTOR_CONSTANT 2
#define FACTOR_MEAN 3
#define FACTOR_PRECISION 4 /* 1 / deviation */
#define FACTOR_ROWS 5

typedef struct {
    int pitch;
    float count; /* of values in a channel */
    float epsilon, momentum;
    int goes_back;
} batch_norm_args;

typedef NoVariant batch_norm_variant;

#define batch_norm_BUFFERS(READS, WRITES)                                                          \
    READS(float, totals) READS(float, scale_and_shift) WRITES(float, factors) WRITES(float, results)
#define batch_norm_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(batch_norm)

#endif
