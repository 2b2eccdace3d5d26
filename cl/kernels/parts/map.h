/* Where the pixels of a batch of feature maps lie, and how kernels share them out. */
#ifndef TERCET_KERNELS_PARTS_MAP_H
#define TERCET_KERNELS_PARTS_MAP_H

/* Steps in floats. A pixel's channels lie side by side. A map has zeros in its spare channels and
 * in a margin as wide as its reader's padding and tiles need, so that no load checks a bound. */
typedef struct Map {
    int start, image, row, pixel;
    int row_mask; /* -1, or a line buffer's row count less one */
} Map;

/* Each row of each image, cut into `across` strips of `span` pixels. */
typedef struct Strips {
    int count, height, width, across, span;
} Strips;

#endif
