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

/* A direct convolution's register tile: 2 rows of `columns` pixels, by `vectors` of channels.
 * `taps` neighbours in a filter row are applied together, so that a pixel is loaded once for all of
 * them. More than one needs a stride of 1. If `inputs` is not 0, the filters are 3 x 3 and a pixel
 * is exactly that many floats, so that every offset within a row is a constant. */
typedef struct TileShape {
    int columns, vectors, taps, inputs;
} TileShape;

/* A Winograd convolution's run: `tiles` of m x m pixels, by `vectors` of channels. */
typedef struct RunShape {
    int m, tiles, vectors;
} RunShape;

/* The output of a Winograd convolution, cut into square tiles. */
typedef struct Tiling {
    int across, down;
    int blocks;        /* of output channels, that one group computes */
    int position_step; /* floats of scratch for each position of a transformed tile */
} Tiling;

#endif
