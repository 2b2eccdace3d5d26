/* Where new detectors come from. Only integers are drawn, so every machine breeds the same. */
#ifndef TERCET_DETECT_BREED_H
#define TERCET_DETECT_BREED_H

#include "core/random.h"
#include "tercet/detect.h"

enum {
    /* A narrower interval could tell patients apart by which greys their scans happen to use. */
    LEAST_INTERVAL = 24
};

/* One that looks for a flat area, an edge or a spot, at random grey levels. */
tc_detector breed_founder(Random *random);

tc_detector breed_mutant(Random *random, const tc_detector *parent);

#endif
