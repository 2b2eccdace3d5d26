#ifndef TERCET_DETECT_FINDER_H
#define TERCET_DETECT_FINDER_H

#include "core/status.h"
#include "tercet/detect.h"

enum {
    PARENTS = 8,
    MOST_GENERATIONS = 10000000 /* of one set */
};

/* What a set of detectors is besides its public facts: a population, and the best one's map. */
typedef struct Member {
    tc_detector_set *facts;
    tc_detector *parents; /* [PARENTS][detectors], the fittest first */
    double *fitness;      /* [PARENTS] */
    float *moments;  /* [detectors] of the mean and scale that make a feature of a count's root */
    float *codebook; /* [nodes][detectors] */
    float *shares;   /* [classes][nodes] */
} Member;

/* `info` points into the rest. */
struct tc_finder {
    tc_finder_info info;
    const char **classes;
    uint64_t fingerprint; /* of the patches and settings that it evolves on */
    Member stack;         /* the first member, whose arrays go on through the others */
};

static inline int finder_nodes(const tc_finder *finder) {
    return finder->info.design.map_side * finder->info.design.map_side;
}

Member finder_member(const tc_finder *finder, int index);

/* Brings the totals in `info` up to date with the members. */
void finder_take_stock(tc_finder *finder);

/* Passes `status` on, destroying the finder if that is a failure. */
tc_status finder_keep_if_ok(tc_status status, tc_finder **finder);

#endif
