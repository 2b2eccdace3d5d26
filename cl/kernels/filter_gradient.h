/* The gradient of a convolution's weights and bias (see parts/convolution.h):
 *
 *     partial[slice][tap, input][output] = sum over the slice's pixels of in * routed gradient
 *
 * The gradient and routes are those of the pooled output, and lie as it does. Its pixels, through
 * all images, are cut into slices, whose results the caller adds up.
 * Error: as many roundings as there are terms, of the sum of their magnitudes. */
#ifndef TERCET_KERNELS_FILTER_GRADIENT_H
#define TERCET_KERNELS_FILTER_GRADIENT_H

#include "kernels/parts/convolution.h"

typedef struct {
    Convolution conv;
    int pixels, slices;
} filter_gradient_args;

typedef struct {
    int rows, vectors;
    int bunched; /* the input has whole bunches of channels, which are loaded together */
    int window;  /* 2 if the convolution pools, and otherwise 1 */
} filter_gradient_variant;

#define filter_gradient_BUFFERS(READS, WRITES)                                                     \
    READS(float, input) READS(float, gradient) READS(float, routes) WRITES(float, partial)
#define filter_gradient_VARIANTS(VARIANT)                                                          \
    VARIANT(pooled_9x2, ON_CPU_32, 1, 9, 2, 0, 2)                                                  \
    VARIANT(pooled_9x1, ON_ANY, 16, 9, 1, 0, 2)                                                    \
    VARIANT(pooled_12x1, ON_GPU, 16, 12, 1, 1, 2)                                                  \
    VARIANT(plain_9x2, ON_CPU_32, 1, 9, 2, 0, 1)                                                   \
    VARIANT(plain_9x1, ON_ANY, 16, 9, 1, 0, 1)                                                     \
    VARIANT(plain_12x1, ON_GPU, 16, 12, 1, 1, 1)
KERNEL_SIGNATURE(filter_gradient)

#endif
