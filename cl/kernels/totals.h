/* Adds up the shards that `tally` made, in order, and gives each node the sum of the rows that it
 * won and their count, laid out as one shard. Or it moves the node to their mean, if it won any. */
#ifndef TERCET_KERNELS_TOTALS_H
#define TERCET_KERNELS_TOTALS_H

#include "dialect/signature.h"

#define TOTALS_SET 0
#define TOTALS_ADD 1 /* to what is there */
#define TOTALS_MOVE_NODES 2

typedef struct {
    int nodes, columns, counts, maps, shards;
    int action;
} totals_args;

typedef NoVariant totals_variant;

#define totals_BUFFERS(READS, WRITES)                                                              \
    READS(float, tallies) WRITES(float, codebook) WRITES(float, totals)
#define totals_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(totals)

#endif
