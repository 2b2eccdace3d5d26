/* out = clamp(the maximum or the mean of a window of in). Windows lie wholly inside the map.
 * A maximum's route is its place in the window, row by row, the first of equals. */
#ifndef TERCET_KERNELS_PARTS_POOLING_H
#define TERCET_KERNELS_PARTS_POOLING_H

#include "dialect/signature.h"
#include "kernels/parts/map.h"

typedef struct Pooling {
    Map in, out;
    int channels;
    int window_height, window_width, stride;
    int height, width; /* of the output */
    float low, high;
    float share; /* of a pixel in a mean; divided on the host, so that it is the same everywhere */
    int averages, keeps_routes;
} Pooling;

#endif
