/* A net's forward and backward passes in training, and the device memory that they use. */
#ifndef TERCET_NET_BACKPROP_H
#define TERCET_NET_BACKPROP_H

#include "net/forward.h"
#include "ops/convolution_gradient.h"

typedef struct BackwardBuffers {
    Slice transformed; /* the forward convolution's weights */
    FilterGradient filter;
    InputGradient input;
    Slice transposed; /* a dense stage's weights */
} BackwardBuffers;

typedef struct Backprop {
    Plan plan;
    int first_trained; /* no gradient goes further back than this stage */
    int capacity;      /* images at once */
    /* The start of the gradient, a first dense layer's matrix, that is left for descent to make. */
    size_t unmade_floats;
    Slice weights, gradient, step;
    Maps gradients[NET_MOST_LAYERS + 1]; /* of the plan's maps, and laid out as they are */
    StageBuffers forward[NET_MOST_LAYERS];
    BackwardBuffers backward[NET_MOST_LAYERS];
} Backprop;

/* Plans, and uploads the weights. `backprop` starts as zeros. */
tc_status backprop_begin(Store *store, const tc_net *net, size_t batch, tc_method method,
                         Backprop *backprop);

/* The device's free bytes, less those that scoring the net between steps would need. */
uint64_t backprop_room(const tc_device *device, const Backprop *backprop);

/* Takes as much of that room as the batch needs, and sets the capacity. */
tc_status backprop_allocate(Store *store, Backprop *backprop);

/* From the first map, through the loss, to `gradient`. */
void backprop_add(Sequence *sequence, Backprop *backprop, int images, Slice losses);

/* Makes the rest of the latest gradient. */
void backprop_add_unmade(Sequence *sequence, const Backprop *backprop, int images);

#endif
