#include "segment/rand_index.h"

#include <math.h>
#include <stdlib.h>

#include "core/memory.h"

enum {
    TRUTH,
    PREDICTED,
    NO_PIECE = -1
};

void rand_release(RandIndex *index) {
    memory_free(index->row);
    memory_free(index->pieces);
    *index = (RandIndex){0};
}

tc_status rand_begin(RandIndex *index, int width) {
    rand_release(index);
    TRY(ALLOCATE(index->row, width));
    index->width = width;
    for (int x = 0; x < width; x++)
        index->row[x] = NO_PIECE;
    return TC_OK;
}

static int32_t root_of(Piece *pieces, int side, int32_t piece) {
    while (pieces[piece].parents[side] != piece)
        piece = pieces[piece].parents[side] = pieces[pieces[piece].parents[side]].parents[side];
    return piece;
}

static void join(Piece *pieces, int32_t piece, int32_t other) {
    for (int side = TRUTH; other != NO_PIECE && other != piece && side <= PREDICTED; side++)
        if ((pieces[piece].sides & pieces[other].sides) >> side & 1)
            pieces[root_of(pieces, side, piece)].parents[side] = root_of(pieces, side, other);
}

static tc_status add_piece(RandIndex *index, uint8_t sides, int32_t *piece) {
    if (index->count == index->capacity) {
        const size_t capacity = index->capacity + index->capacity / 2 + 256;
        Piece *pieces = memory_resized(index->pieces, capacity, sizeof *pieces);
        if (!pieces)
            return TC_OUT_OF_MEMORY;
        index->pieces = pieces;
        index->capacity = capacity;
    }
    *piece = (int32_t)index->count++;
    index->pieces[*piece] = (Piece){.parents = {*piece, *piece}, .sides = sides};
    return TC_OK;
}

static bool is_like(const RandIndex *index, int32_t piece, uint8_t sides) {
    return piece != NO_PIECE && index->pieces[piece].sides == sides;
}

tc_status rand_add_row(RandIndex *index, const uint8_t *truth, const uint8_t *predicted) {
    int32_t left = NO_PIECE;
    for (int x = 0; x < index->width; x++) {
        const uint8_t sides =
            (uint8_t)((truth[x] == 0) << TRUTH | (predicted[x] == 0) << PREDICTED);
        const int32_t above = index->row[x];
        int32_t piece = NO_PIECE;
        if (is_like(index, above, sides))
            piece = above;
        else if (is_like(index, left, sides))
            piece = left;
        else if (sides)
            TRY(add_piece(index, sides, &piece));
        if (piece != NO_PIECE) {
            index->pieces[piece].pixels++;
            join(index->pieces, piece, above);
            join(index->pieces, piece, left);
        }
        left = index->row[x] = piece;
    }
    return TC_OK;
}

static int compare_regions(const void *a, const void *b, void *first_side) {
    const int32_t *x = ((const Piece *)a)->parents;
    const int32_t *y = ((const Piece *)b)->parents;
    const int first = *(int *)first_side;
    const int side = x[first] != y[first] ? first : 1 - first;
    return (x[side] > y[side]) - (x[side] < y[side]);
}

/* Ordered pairs of pixels, each with itself too, that share a region on that side or on both. */
static double count_pairs(Piece *pieces, size_t count, int side, bool on_both) {
    qsort_r(pieces, count, sizeof *pieces, compare_regions, &side);
    double pairs = 0;
    double together = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && (pieces[i].parents[side] != pieces[i - 1].parents[side] ||
                      (on_both && pieces[i].parents[1 - side] != pieces[i - 1].parents[1 - side])))
            together = 0;
        const double pixels = pieces[i].pixels;
        const bool stand_alone =
            (on_both || side == PREDICTED) && !(pieces[i].sides >> PREDICTED & 1);
        pairs += stand_alone ? pixels : pixels * (2 * together + pixels);
        together += pixels;
    }
    return pairs;
}

RandErrors rand_end(RandIndex *index) {
    Piece *pieces = index->pieces;
    for (size_t i = 0; i < index->count; i++)
        for (int side = TRUTH; side <= PREDICTED; side++)
            pieces[i].parents[side] = root_of(pieces, side, (int32_t)i);
    size_t count = 0;
    double pixels = 0;
    for (size_t i = 0; i < index->count; i++)
        if (pieces[i].sides >> TRUTH & 1) {
            pixels += pieces[i].pixels;
            pieces[count++] = pieces[i];
        }
    index->count = 0;
    if (count == 0)
        return (RandErrors){NAN, NAN};
    const double truth = count_pairs(pieces, count, TRUTH, false);
    const double predicted = count_pairs(pieces, count, PREDICTED, false);
    const double both = count_pairs(pieces, count, TRUTH, true);
    return (RandErrors){
        1 - 2 * both / (truth + predicted),
        1 - fmax(2 * truth / (truth + pixels * pixels), 2 * pixels / (truth + pixels))};
}
