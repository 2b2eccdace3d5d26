#ifndef TERCET_DETECT_FINDER_H
#define TERCET_DETECT_FINDER_H

#include "core/status.h"
#include "tercet/detect.h"

enum {
    PARENTS = 8
};

/* `info` points into the rest. */
struct tc_finder {
    tc_finder_info info;
    const char **classes;
    uint64_t fingerprint; /* of the patches and settings that it evolves on */
    tc_detector *parents; /* [PARENTS][detectors], the fittest first */
    double fitness[PARENTS];

    float *moments;  /* [detectors] of the mean and scale that make a feature of a count's root */
    float *codebook; /* [nodes][detectors] */
    float *shares;   /* [classes][nodes] */
};

static inline int finder_nodes(const tc_finder *finder) {
    return finder->info.design.map_side * finder->info.design.map_side;
}

/* Passes `status` on, destroying the finder if that is a failure. */
tc_status finder_keep_if_ok(tc_status status, tc_finder **finder);

tc_status finder_check_map(const tc_finder *finder);

/* Finds the node for each of `rows` patches, from [detectors][rows] counts. */
tc_status finder_map(const tc_finder *finder, tc_device *device, const int *counts, size_t rows,
                     int *nodes);

#endif
