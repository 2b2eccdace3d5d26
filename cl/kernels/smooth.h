/* The batch map's update: w[j] = sum_c h(j, c) sums[c] / sum_c h(j, c) counts[c], from the output
 * of `totals`, for weights h that are not negative. A node with no rows in reach stays as it is.
 *
 * A group takes SMOOTH_TILE neighbours in a row of the lattice, and a vector of columns. Its gangs
 * take runs of the other nodes. Along a run h depends only on the difference in x, so a short strip
 * of it in scratch serves the whole tile. Error: a rounding for each node in reach. */
#ifndef TERCET_KERNELS_SMOOTH_H
#define TERCET_KERNELS_SMOOTH_H

#include "dialect/signature.h"
#include "kernels/parts/lattice.h"

#define SMOOTH_TILE 6
#define SMOOTH_STRIP 64
#define SMOOTH_GANG_FLOATS(lanes) (SMOOTH_STRIP + 2 * SMOOTH_TILE * (lanes))

typedef struct {
    Lattice lattice;
    int columns, counts;
    int top, rows; /* of the lattice, that the codebook holds */
} smooth_args;

typedef NoVariant smooth_variant;

#define smooth_BUFFERS(READS, WRITES)                                                              \
    READS(float, totals) READS(float, radius) WRITES(float, codebook)
#define smooth_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(smooth)

#endif
