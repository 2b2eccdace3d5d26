/* Pooling, and with a window of one pixel, clamping (see kernels/parts/pooling.h). */
#ifndef TERCET_OPS_POOLING_H
#define TERCET_OPS_POOLING_H

#include "ops/maps.h"

typedef struct Window {
    int height, width, stride;
    bool averages;
    Clamp clamp; /* NO_CLAMP if it averages */
} Window;

/* `routes`, which may be empty, lie as `out` does. */
void pooling_add(Sequence *sequence, Window window, int images, Maps in, Maps out, Slice routes);

void pooling_add_gradient(Sequence *sequence, Window window, int images, Maps gradient,
                          Slice routes, Maps result);

#endif
