/* A stage's forward launches, for scoring and for training alike. */
#ifndef TERCET_NET_FORWARD_H
#define TERCET_NET_FORWARD_H

#include "net/plan.h"
#include "ops/batch_norm.h"
#include "ops/matrix.h"
#include "ops/pointwise.h"

/* What a stage holds on the device besides its maps. It needs only those of its kind. */
typedef struct StageBuffers {
    Slice weights; /* a convolution's, as prepared */
    Slice rings;
    Slice routes; /* when training */
    Slice step;   /* likewise */
    BatchNorm norm;
} StageBuffers;

/* Adds one stage, or two if they share a line buffer, and returns the next. `maps` and `buffers`
 * are those of all stages. */
int forward_add(Sequence *sequence, const Plan *plan, int index, int images, const Maps *maps,
                const StageBuffers *buffers);

/* Dropout is its own gradient. */
Pointwise forward_dropout(const Stage *stage, Slice step);

/* Maps of one pixel, or without a margin, as the rows of a matrix. */
static inline Matrix maps_as_matrix(Maps maps) {
    return (Matrix){slice_after(maps.slice, maps.map.start), maps.map.image};
}

#endif
