/* Patches that detectors are counted on again and again. They stay on the device if they fit, and
 * otherwise pass through it a load at a time. */
#ifndef TERCET_DETECT_COUNTER_H
#define TERCET_DETECT_COUNTER_H

#include "ops/firings.h"
#include "ops/store.h"

typedef struct Counter {
    Store store;
    tc_patches host;
    int bundles, bundles_a_load;
    int pitch;         /* of the counts */
    uint32_t *staging; /* where a few bundles at a time are packed */
    Slice patches, detectors;
    Slice counts; /* [detector][pitch] */
} Counter;

tc_status counter_check_patches(const tc_patches *patches);

static inline bool counter_is_resident(const Counter *counter) {
    return counter->bundles_a_load == counter->bundles;
}

/* Takes at most half of the device's room; for patches that are counted once, little. They must
 * outlive a counter that is not resident. Release the counter whether or not this succeeds. */
tc_status counter_start(Counter *counter, tc_device *device, const tc_patches *patches,
                        int most_detectors, bool counts_again);
void counter_release(Counter *counter);

/* Fills the counts, without waiting. */
tc_status counter_run(Counter *counter, const tc_detector *detectors, int count);

#endif
