/* Descent (see parts/descent.h) on a gradient in memory. When a batch comes in parts, `total`
 * gathers their gradients and only the last part moves the weights. Error: a few roundings. */
#ifndef TERCET_KERNELS_DESCEND_H
#define TERCET_KERNELS_DESCEND_H

#include "kernels/parts/descent.h"

typedef struct {
    int vectors;
    int has_parts;
    DescentRule rule;
} descend_args;

typedef NoVariant descend_variant;

#define descend_BUFFERS(READS, WRITES)                                                             \
    READS(float, gradient)                                                                         \
    READS(Step, state)                                                                             \
    WRITES(float, total) WRITES(float, momenta) WRITES(float, energies) WRITES(float, weights)
#define descend_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(descend)

#endif
