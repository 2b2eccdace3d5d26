/* Joins the results of searches among consecutive parts of the nodes. Inputs are [part][row]. */
#ifndef TERCET_KERNELS_NEAREST_MERGE_H
#define TERCET_KERNELS_NEAREST_MERGE_H

#include "dialect/signature.h"
#include "kernels/parts/ranking.h"

typedef struct {
    int rows, parts, wanted;
    float sign;
} nearest_merge_args;

typedef NoVariant nearest_merge_variant;

#define nearest_merge_BUFFERS(READS, WRITES)                                                       \
    READS(int, part_winners)                                                                       \
    READS(float, part_scores)                                                                      \
    READS(int, part_runners_up) READS(float, part_second_scores) RANKING_BUFFERS(WRITES)
#define nearest_merge_VARIANTS ONLY_VARIANT
KERNEL_SIGNATURE(nearest_merge)

#endif
