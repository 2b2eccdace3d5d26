/* Kohonen's rule, a row at a time: find the nearest node, then w += rate h (x - w), kept within
 * each column's bounds, which only the Mexican hat's repulsion would leave. NaN cells are left out.
 *
 * A group trains one map through all the steps. Lanes are nodes, as in the Cell listing, so the
 * codebook is turned into `woven`, [map][vector of nodes][column + 2][lane], whose last two columns
 * are x and y. One pass over it makes a step's update and the next step's search. */
#ifndef TERCET_KERNELS_ONLINE_H
#define TERCET_KERNELS_ONLINE_H

#include "dialect/signature.h"
#include "kernels/parts/lattice.h"

typedef struct {
    Lattice lattice;
    int columns, steps;
    int data_pitch, data_step;
} online_args;

typedef NoVariant online_variant;

/* `order` has a row a step; `schedule` a rate and a radius a step; `bounds` two floats a column. */
#define online_BUFFERS(READS, WRITES)                                                              \
    READS(float, data)                                                                             \
    READS(int, order)                                                                              \
    READS(float, schedule) READS(float, bounds) WRITES(float, codebook) WRITES(float, woven)
#define online_VARIANTS(VARIANT) VARIANT(plain, ON_ANY, 64, 0)
KERNEL_SIGNATURE(online)

#endif
