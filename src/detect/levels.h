/* Levelling takes a patient's brightness out of a patch. Its level is the number of rungs, a ladder
 * of greys, that a quarter of its pixels reach; a gain then brings the last of those to one grey.
 *
 * Levels are few so that a scan can still share windows between patches: it leaves the pixels as
 * they are, and tests each window with the detectors of every level. */
#ifndef TERCET_DETECT_LEVELS_H
#define TERCET_DETECT_LEVELS_H

#include "tercet/detect.h"

enum {
    RUNGS = 8 /* so levels run from 0 to this */
};

/* `levelled` may be `patch`. */
void level_patch(const uint8_t *patch, int side, uint8_t *levelled);

/* A detector that counts the pixels that reach a rung, from 1 to RUNGS. */
tc_detector level_gauge(int rung);

/* Whether a gauge's count is enough for a patch to reach its rung. */
static inline bool level_is_reached(int count, int side) {
    const int windows = side - TC_DETECTOR_SIDE + 1;
    return 4 * count >= windows * windows;
}

/* One that fires on a patch of this level wherever `detector` does once that is levelled. */
tc_detector level_detector(const tc_detector *detector, int level);

#endif
