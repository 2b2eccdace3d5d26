/* Operations on each value of a map alone (see kernels/pointwise.h). */
#ifndef TERCET_OPS_POINTWISE_H
#define TERCET_OPS_POINTWISE_H

#include "kernels/pointwise.h"
#include "ops/maps.h"

/* Only what the formula uses need be set. */
typedef struct Pointwise {
    int formula;
    Maps other;
    Slice factors;
    float rate;
    int random_stream;
    Slice step;
} Pointwise;

void pointwise_add(Sequence *sequence, Pointwise pointwise, int images, Maps in, Maps out);

#endif
