/* Turns what the screen found into exactly the winners of `nearest`.
 *
 * The vector of nodes that the screen put first is searched by sums of squared differences, with
 * lanes as nodes, and gives a distance D. With x and w centred, a screened score is within
 * error (|x|^2 + 3 |w|^2) / 2 of (|x - w|^2 - |x|^2) / 2, and the bias has given away the part that
 * depends on w. So a node as near as D scores at most (D - |x|^2) / 2 + error (D + |x|^2). A row
 * whose next tile scored more is settled. For the others, every part of the nodes that has a score
 * within that limit is searched too.
 *
 * A group takes `span` rows, and needs three times that in scratch, in whole vectors. */
#ifndef TERCET_KERNELS_SCREEN_VERDICT_H
#define TERCET_KERNELS_SCREEN_VERDICT_H

#include "dialect/signature.h"

typedef struct {
    int rows, nodes, columns, data_pitch;
    int parts, part_nodes, span;
    float error;
} screen_verdict_args;

typedef NoVariant screen_verdict_variant;

#define screen_verdict_BUFFERS(READS, WRITES)                                                      \
    READS(float, data)                                                                             \
    READS(float, woven)                                                                            \
    READS(int, part_winners)                                                                       \
    READS(float, part_scores)                                                                      \
    READS(float, part_second_scores) READS(float, squares) WRITES(int, winners)
#define screen_verdict_VARIANTS(VARIANT) VARIANT(plain, ON_GPU, 64, 0)
KERNEL_SIGNATURE(screen_verdict)

#endif
