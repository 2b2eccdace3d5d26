/* For each shard of the rows and each node, the sum of (row - node) over the rows that it won, and
 * their count. Differences keep their digits where the rows lie far from the origin.
 *
 * A node's tally is `columns` sums and then `counts` counts: one, or one a column if cells may be
 * NaN, which are left out. Tallies are [map][shard][node]. There are no atomics: of the `owners`
 * gangs that read a shard's winners, each adds to its own nodes only, in the order of the rows. */
#ifndef TERCET_KERNELS_TALLY_H
#define TERCET_KERNELS_TALLY_H

#include "dialect/signature.h"

typedef struct {
    int rows, nodes, columns, counts, maps, has_missing;
    int data_pitch, data_step;
    int shards, owners; /* owners is a power of two */
} tally_args;

typedef NoVariant tally_variant;

#define tally_BUFFERS(READS, WRITES)                                                               \
    READS(float, data) READS(float, codebook) READS(int, winners) WRITES(float, tallies)
#define tally_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(tally)

#endif
