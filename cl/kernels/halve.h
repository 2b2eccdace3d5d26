/* The mean or the greatest of each 2 x 2 pixels. An odd last row or column is repeated.
 * Error: two roundings for the mean. */
#ifndef TERCET_KERNELS_HALVE_H
#define TERCET_KERNELS_HALVE_H

#include "dialect/signature.h"
#include "kernels/parts/patch.h"

typedef struct {
    Patches patches; /* of the output; a job a plane */
    Spacing in, out;
    int in_width, in_height;
    int takes_greatest;
} halve_args;

typedef NoVariant halve_variant;

#define halve_BUFFERS(READS, WRITES) READS(float, input) WRITES(float, output)
#define halve_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(halve)

#endif
