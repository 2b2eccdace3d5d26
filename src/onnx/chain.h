/* A net that grows a layer at a time, and absorbs the arithmetic that graphs put between layers. */
#ifndef TERCET_ONNX_CHAIN_H
#define TERCET_ONNX_CHAIN_H

#include "net/net.h"

enum {
    CHAIN_MOST_CHANNELS = 1 << 15
};

/* x becomes gain * x + offset. */
typedef struct Affine {
    double gain, offset;
} Affine;

typedef struct Weights {
    float *values; /* [input][output] as the net holds them, and then the biases */
    size_t inputs, outputs;
} Weights;

typedef struct Chain {
    tc_shape input, shape; /* before the first layer, and after the last */
    tc_layer layers[NET_MOST_LAYERS];
    Weights weights[NET_MOST_LAYERS];
    size_t count;
    double allowance; /* of weights, so that a small file cannot ask for a huge net */
    /* For each channel: what is done to it before the first layer, and what has been done to it
     * since the last that is in no layer yet. */
    Affine opening[3], pending[CHAIN_MOST_CHANNELS];
} Chain;

/* The chain starts zeroed, and its input has at most 3 channels. */
void chain_start(Chain *chain, tc_shape input);
void chain_release(Chain *chain);

void chain_scale(Chain *chain, int channel, Affine affine);

/* Adds a layer, with its stride given. A convolution or dense layer starts with weights of zero,
 * which the caller sets through chain_last before anything else is added. */
tc_status chain_add(Chain *chain, tc_layer layer);
Weights *chain_last(Chain *chain);

/* To be called once those weights are set. */
void chain_absorb(Chain *chain);

/* Makes the net, which expects `opening` to have been applied to its input. */
tc_status chain_finish(Chain *chain, tc_net **net);

#endif
