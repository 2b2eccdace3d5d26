/* From counts to probabilities, for patches and for scans. */
#ifndef TERCET_DETECT_PREDICT_H
#define TERCET_DETECT_PREDICT_H

#include "detect/finder.h"

/* Fails unless some set has a map to vote with. */
tc_status finder_check_voters(const tc_finder *finder);

/* Finds a member's node for each of `rows` patches, from [detectors][rows] counts. */
tc_status member_find_nodes(const tc_finder *finder, const Member *member, tc_device *device,
                            const int *counts, size_t rows, int *nodes);

#endif
