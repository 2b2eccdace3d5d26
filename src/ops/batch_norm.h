/* Batch normalisation in training (see kernels/batch_norm.h). */
#ifndef TERCET_OPS_BATCH_NORM_H
#define TERCET_OPS_BATCH_NORM_H

#include "ops/maps.h"
#include "ops/store.h"

#define BATCH_NORM_EPSILON 1e-5F
#define BATCH_NORM_MOMENTUM 0.1F

/* Each pair is two rows of whole vectors. */
typedef struct BatchNorm {
    Slice scale_and_shift;
    Slice running; /* the mean and the variance */
    Slice partial, totals, factors;
} BatchNorm;

/* Allocates the last three. */
void batch_norm_allocate(Store *store, BatchNorm *norm, int channels);

/* Also moves the running mean and variance towards the batch's. */
void batch_norm_add(Sequence *sequence, const BatchNorm *norm, int images, Maps in, Maps out);

/* Follows batch_norm_add. `pair_gradient` gets that of scale and shift. */
void batch_norm_add_gradient(Sequence *sequence, const BatchNorm *norm, int images, Maps in,
                             Maps gradient, Slice pair_gradient, Maps result);

#endif
