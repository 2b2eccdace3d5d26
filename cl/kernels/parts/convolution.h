/* out = pool(clamp(bias + in (*) weights)), as every convolution kernel computes it.
 *
 * The clamp is a ReLU, a hard tanh or nothing; the pooling is 2 x 2 maxima or nothing. Weights have
 * a row of `pitch` floats for each tap and input channel, and the bias as their last row.
 *
 * For training, an output's route says where its gradient goes: to which of the window's four
 * places, the first of equals; to 0 without pooling; and nowhere, -1, if the clamp acted. */
#ifndef TERCET_KERNELS_PARTS_CONVOLUTION_H
#define TERCET_KERNELS_PARTS_CONVOLUTION_H

#include "dialect/signature.h"
#include "kernels/parts/map.h"

typedef struct Convolution {
    Map in, out;
    int channels; /* of the input */
    int pitch;    /* output channels, rounded up to whole vectors */
    int size, stride, padding;
    int height, width; /* before pooling */
    float low, high;
    int pools, keeps_routes;
} Convolution;

/* The output of a Winograd convolution, cut into square tiles. */
typedef struct Tiling {
    int across, down;
    int blocks;        /* of output channels, that one group computes */
    int position_step; /* floats of scratch for each position of a transformed tile */
} Tiling;

#endif
