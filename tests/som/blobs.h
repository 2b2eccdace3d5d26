/* Rows around the corners of a square, a class to each corner. */
#ifndef TERCET_TESTS_BLOBS_H
#define TERCET_TESTS_BLOBS_H

#include "tercet/som.h"

enum {
    BLOB_ROWS = 1200,
    BLOB_COLUMNS = 3,
    BLOB_CLASSES = 4
};

typedef struct Blobs {
    float values[BLOB_ROWS][BLOB_COLUMNS];
    int classes[BLOB_ROWS];
    tc_rows rows;
    tc_labels labels;
} Blobs;

/* The corners are at `origin` plus 0 or 10, in the first two columns; the spread is 1. */
void blobs_draw(Blobs *blobs, float origin, uint64_t seed);

tc_device *open_processor(int threads, uint64_t memory);

#endif
