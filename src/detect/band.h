/* Counts for a lattice of overlapping patches in some rows of a slice. The rows are cut into tiles
 * that the device tests as it would patches, keeping each window's answer. A patch's count is then
 * a box sum of those answers.
 *
 * Detectors go eight at a time, so that a window's answers are one byte and its sums one vector. */
#ifndef TERCET_DETECT_BAND_H
#define TERCET_DETECT_BAND_H

#include "ops/store.h"
#include "tercet/detect.h"

enum {
    OCTET = 8
};

/* A count for each detector of an octet. */
typedef uint16_t Sums __attribute__((vector_size(OCTET * sizeof(uint16_t)), aligned(2)));

typedef struct Band {
    tc_slice rows;
    int side, step;   /* of the patches, and between them */
    int across, down; /* patches */
    int tiles_across, bundles, bundles_a_load;
    uint32_t *tiles;       /* packed */
    uint32_t *answers;     /* of one load, as the kernel leaves them */
    uint8_t *fired;        /* a bit a detector, for each window; rows are whole tiles long */
    Sums *columns;         /* of windows, as high as a patch */
    uint8_t *levels;       /* by patch */
    Sums bits[1 << OCTET]; /* of each byte */
    Store store;
    Slice load, detectors, output;
} Band;

static inline size_t band_patches(const Band *band) {
    return (size_t)band->across * band->down;
}

/* The rows hold at least one patch. Release the band whether or not this succeeds. */
tc_status band_start(Band *band, tc_device *device, tc_slice rows, int side, int step);
void band_release(Band *band);

/* Writes the [detector][patch] counts that the set would have of each patch alone. */
tc_status band_count(const Band *band, const tc_detector_set *set, int detectors, int *counts);

#endif
