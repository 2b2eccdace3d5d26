/* The Rand error of one picture, as the ISBI 2012 challenge first ranked by it, found a row at a
 * time. A region is background that is joined side by side or top to bottom. Pairs of pixels count
 * only if both are background in truth, and one that is predicted as foreground stands alone. */
#ifndef TERCET_SEGMENT_RAND_INDEX_H
#define TERCET_SEGMENT_RAND_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/status.h"

/* Pixels that the two sides agree to be joined. Pieces are merged into regions on each side. */
typedef struct Piece {
    int32_t parents[2]; /* in truth, and as predicted */
    uint32_t pixels;
    uint8_t sides; /* a bit for each side on which it is background */
} Piece;

/* Starts as zeros. */
typedef struct RandIndex {
    int width;
    int32_t *row; /* the last row's pieces, or -1 */
    Piece *pieces;
    size_t count, capacity;
} RandIndex;

tc_status rand_begin(RandIndex *index, int width);
tc_status rand_add_row(RandIndex *index, const uint8_t *truth, const uint8_t *predicted);

/* NaN if nothing is background in truth. */
typedef struct RandErrors {
    double predicted;
    double constant; /* of the better answer that is the same everywhere */
} RandErrors;

/* Uses up the picture. */
RandErrors rand_end(RandIndex *index);
void rand_release(RandIndex *index);

#endif
