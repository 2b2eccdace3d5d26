/* The two sums that batch normalisation needs, for each channel and each slice of the maps' rows:
 *
 *     partial[slice] = sum of a, sum of a * (input - centre)
 *
 * where a is input - centre going forward, and the gradient going back. A centre near the mean
 * keeps the variance from cancelling. Error: as many roundings as terms. */
#ifndef TERCET_KERNELS_MOMENTS_H
#define TERCET_KERNELS_MOMENTS_H

#include "dialect/signature.h"
#include "kernels/parts/map.h"

typedef struct {
    Map in, gradient;
    int images, height, width, pitch;
    int slices;
    int goes_back;
} moments_args;

typedef NoVariant moments_variant;

#define moments_BUFFERS(READS, WRITES)                                                             \
    READS(float, input) READS(float, gradient) READS(float, centres) WRITES(float, partial)
#define moments_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(moments)

#endif
