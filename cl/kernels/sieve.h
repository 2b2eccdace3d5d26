/* The Euclidean results of `nearest`, bit for bit, with most nodes ruled out in 16-bit integers, of
 * which a processor multiplies twice as many at once.
 *
 * Lanes are rows. With x and w scaled and rounded about a centre (see sieve_nodes), a node's merit
 * is x w - |w|^2 / 2, and the nearest has the most. A first pass keeps the top merit of each block
 * of nodes. Then a vector of rows is searched exactly in those blocks whose top is within an error
 * bound of the best, for any of its rows. So data that 16 bits cannot resolve only costs time: at
 * worst that of the first pass and a direct search. */
#ifndef TERCET_KERNELS_SIEVE_H
#define TERCET_KERNELS_SIEVE_H

#include "dialect/signature.h"
#include "kernels/parts/ranking.h"

typedef struct {
    int rows, nodes, columns, data_pitch;
    int wanted;
} sieve_args;

typedef struct {
    int vectors, nodes; /* the register tile, whose nodes are a block */
} sieve_variant;

/* A tile of rows as floats and as pairs, its tops, and two words a node. */
#define SIEVE_SCRATCH_FLOATS(variant, lanes, count, columns)                                       \
    ((variant).vectors * (lanes) * (((columns) + 3) / 4 * 6 + (count) / (variant).nodes + 1) +     \
     2 * ((count) + (lanes)))

/* `frame` is the centre, then the biases and then the scale, each from a whole vector. */
#define sieve_BUFFERS(READS, WRITES)                                                               \
    READS(float, data)                                                                             \
    READS(float, codebook) READS(float, frame) READS(int, pairs) RANKING_BUFFERS(WRITES)
#define sieve_VARIANTS(VARIANT)                                                                    \
    VARIANT(tile_2x8, ON_CPU_32, 1, 2, 8)                                                          \
    VARIANT(tile_2x4, ON_CPU_16, 1, 2, 4)
KERNEL_SIGNATURE(sieve)

#endif
