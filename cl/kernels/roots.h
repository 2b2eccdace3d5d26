/* Makes a feature of each detector's counts: (sqrt(count) - mean) * scale, where the mean is that
 * of the roots and the scale is 1 / sqrt(their variance + ROOTS_LEAST_VARIANCE).
 *
 * `counts` is [detector][pitch]. Detector d's feature goes to row slots[d] of `pool`, which has the
 * same pitch, and its mean and scale to moments[2 d]. A group takes one detector.
 *
 * Error: that of a sum of `rows` roots in the mean, and of as many squares in the scale. */
#ifndef TERCET_KERNELS_ROOTS_H
#define TERCET_KERNELS_ROOTS_H

#include "dialect/signature.h"
#include "kernels/parts/group_sum.h"

#define ROOTS_LEAST_VARIANCE 0.25F /* what chance alone gives the root of a count */

typedef struct {
    int rows, pitch;
} roots_args;

typedef NoVariant roots_variant;

#define roots_BUFFERS(READS, WRITES)                                                               \
    READS(int, counts) READS(int, slots) WRITES(float, pool) WRITES(float, moments)
#define roots_VARIANTS(VARIANT) VARIANT(plain, ON_ANY, 32, 0)
KERNEL_SIGNATURE(roots)

#endif
