/* Readies rows or nodes for `screen`, about a centre c that is the mean of four of the nodes.
 *
 * `centred` is [vector][column][lane] of sign (v - c), with the columns padded to a multiple of 4
 * by zeros. `plain`, if wanted, is the same of v. `squares` is weight |v - c|^2, or infinity past
 * the last. A group takes `span` vectors, and cuts the columns of each into `strands`. */
#ifndef TERCET_KERNELS_SCREEN_WEAVE_H
#define TERCET_KERNELS_SCREEN_WEAVE_H

#include "dialect/signature.h"

typedef struct {
    int count, vectors, columns, pitch, nodes;
    int span, strands;
    int wants_plain;
    float sign, weight;
} screen_weave_args;

typedef NoVariant screen_weave_variant;

#define screen_weave_BUFFERS(READS, WRITES)                                                        \
    READS(float, input)                                                                            \
    READS(float, codebook) WRITES(float, centred) WRITES(float, plain) WRITES(float, squares)
#define screen_weave_VARIANTS(VARIANT) VARIANT(plain, ON_GPU, 64, 0)
KERNEL_SIGNATURE(screen_weave)

#endif
