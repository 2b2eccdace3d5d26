/* Readies the nodes for `sieve`, in one group.
 *
 * `centre` is the mean of some of them, with zeros up to a whole vector. `scale` makes the farthest
 * from it ROUNDED_LENGTH long. `pairs` is [vector][pair of columns][lane] of scale (w - centre),
 * rounded, and `biases` is -|scale (w - centre)|^2 / 2. Scratch holds a vector
 * of nodes. */
#ifndef TERCET_KERNELS_SIEVE_NODES_H
#define TERCET_KERNELS_SIEVE_NODES_H

#include "dialect/signature.h"

typedef struct {
    int nodes, columns;
} sieve_nodes_args;

typedef NoVariant sieve_nodes_variant;

#define sieve_nodes_BUFFERS(READS, WRITES)                                                         \
    READS(float, codebook)                                                                         \
    WRITES(float, centre) WRITES(float, scale) WRITES(int, pairs) WRITES(float, biases)
#define sieve_nodes_VARIANTS(VARIANT) VARIANT(plain, ON_CPU, 1, 0)
KERNEL_SIGNATURE(sieve_nodes)

#endif
