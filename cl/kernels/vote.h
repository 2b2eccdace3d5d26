/* Labels the nodes of a stack of maps from the rows that they won, and scores the held-out rows.
 *
 * Rows are sorted by class. For each fold, `bounds` has four row numbers a class: its start, the
 * start and end of its held-out rows, and its end. Each other row gives every node
 * closeness[winner][node] of a vote, and each class has the same number of votes in all:
 *
 *     votes[class][node]  = prior + mean over the class's voting rows of closeness[winner][node]
 *     shares[class][node] = votes[class][node] / sum over the classes of their votes there
 *     score = mean over the classes of (sum over held-out rows of shares[class][winner]) / its rows
 *
 * So the scores of folds that hold out each row once add up to a balanced recognition rate.
 * `closeness` is [nodes][pitch] and `shares` is [map][class][pitch], where the pitch is a multiple
 * of LANES. A group takes one map. Error: that of sums of positive terms, one a row. */
#ifndef TERCET_KERNELS_VOTE_H
#define TERCET_KERNELS_VOTE_H

#include "dialect/signature.h"
#include "kernels/parts/group_sum.h"

typedef struct {
    int rows, classes, pitch;
    int maps_a_fold; /* that share their bounds */
    float prior;
} vote_args;

typedef NoVariant vote_variant;

#define vote_BUFFERS(READS, WRITES)                                                                \
    READS(int, winners)                                                                            \
    READS(int, bounds) READS(float, closeness) WRITES(float, shares) WRITES(float, scores)
#define vote_VARIANTS(VARIANT) VARIANT(plain, ON_ANY, 32, 0)
KERNEL_SIGNATURE(vote)

#endif
