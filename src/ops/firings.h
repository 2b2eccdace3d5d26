/* Counting detectors' firings on patches, and judging sets of them by their maps. The kernels'
 * headers give the formulas and layouts. */
#ifndef TERCET_OPS_FIRINGS_H
#define TERCET_OPS_FIRINGS_H

#include "device/grid.h"
#include "kernels/firings.h"
#include "tercet/detect.h"

/* Patches that share their vectors. */
static inline int bundle_size(const tc_device *device) {
    return 4 * device->traits.lanes;
}

static inline size_t bundle_words(const tc_device *device, int side) {
    return (size_t)side * side * device->traits.lanes;
}

/* Where a patch's byte is among those of one pixel of its bundle. */
static inline int bundle_place(const tc_device *device, int patch) {
    return patch % device->traits.lanes * 4 + patch % bundle_size(device) / device->traits.lanes;
}

/* Fills whole bundles. */
void firings_pack_patches(const tc_device *device, const tc_patches *patches, uint32_t *words);

/* Writes DETECTOR_WORDS for each. */
void firings_pack_detectors(const tc_detector *detectors, int count, int *words);
tc_status firings_check_detectors(const tc_detector *detectors, int count);

void firings_add(Sequence *sequence, firings_args args, int bundles, Slice patches, Slice detectors,
                 Slice output);

/* Columns of features, one a slot. */
typedef struct Pool {
    Slice values;
    int rows, pitch;
} Pool;

/* Puts the features of `detectors` rows of counts in the slots named. */
void firings_add_roots(Sequence *sequence, Pool pool, int detectors, Slice counts, Slice slots,
                       Slice moments);

/* `count` lists of `length` row numbers or column slots. */
typedef struct Lists {
    Slice numbers;
    int count, length;
} Lists;

/* Makes a table for each list of rows and set of slots. Rows without numbers are the first ones. */
void firings_add_pick(Sequence *sequence, Pool pool, Lists rows, Lists sets, Slice tables);

typedef struct Ballot {
    int folds, maps, rows, classes, nodes; /* maps in each fold */
    float prior;
    Slice winners, bounds, closeness;
} Ballot;

static inline int ballot_pitch(const tc_device *device, int nodes) {
    return round_up(nodes, device->traits.lanes);
}

void firings_add_vote(Sequence *sequence, const Ballot *ballot, Slice shares, Slice scores);

#endif
