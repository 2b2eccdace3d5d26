/* Convolutions of bytes or half floats, summed in 32 bits:
 *
 *     out = encode(clamp(gain * scale * (bias + the maximum over a window of in (*) weights)))
 *
 * with a scale and bias for each channel, and pooling or not. Byte sums are exact and the rest is
 * single IEEE operations, so every target gives the same bits.
 *
 * Maps count words. A filter is `runs` stretches of `run_words` that are contiguous in the input,
 * each `run_rows` below the last. Weights have a row of `pitch` words for each of those words, and
 * then the rows of biases and scales. */
#ifndef TERCET_KERNELS_PARTS_NARROW_H
#define TERCET_KERNELS_PARTS_NARROW_H

#include "dialect/formats.h"
#include "dialect/signature.h"
#include "kernels/parts/map.h"

/* How values are stored. A byte is round(value) + zero. */
typedef struct Encoding {
    int format;
    float gain, low, high;
    int zero;
} Encoding;

typedef struct Narrow {
    Map in, out;
    int runs, run_words, run_rows;
    int stride, padding;
    int pitch;
    int height, width; /* before pooling */
    int pools;
    Encoding encoding;
} Narrow;

/* What a variant may take for granted. */
#define NARROW_ANY 0
#define NARROW_GREY 1    /* 3 x 3 on stacked rows of one channel, with a stride of 1, and pooled */
#define NARROW_SINGLE 2  /* a dense layer on one image */
#define NARROW_WHOLE 3   /* the input's pixels are whole vectors of channels */
#define NARROW_SHALLOW 4 /* the input has so few channels that no sum passes 2^25 */

/* A register tile of windows, which follow each other through rows and images. */
typedef struct NarrowShape {
    int format, windows, vectors;
    int form;
} NarrowShape;

#endif
