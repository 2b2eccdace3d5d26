/* Lets a test fail each allocation and driver call in turn, and see what was left behind. */
#ifndef TERCET_CORE_FAULT_H
#define TERCET_CORE_FAULT_H

#include <stdbool.h>

#include "core/status.h"

/* Makes this thread's nth fallible step from now fail, counting from 1. 0 cancels. Returns what
 * was left of the previous schedule. */
long fault_schedule(long nth);

/* Asked once before each fallible step: true if this is the one to fail. */
bool fault_strikes(void);

/* Counts allocations and driver objects as they come (+1) and go (-1). */
void fault_count_resource(int change);
long fault_live_resources(void);

/* Says that the fault which has just struck may do no harm, as when a cache cannot be filled. */
void fault_excuse(void);

typedef struct Sweep {
    tc_status (*work)(void *context); /* releases what it makes, whether or not it succeeds */
    void *context;
    void (*before)(void *context), (*after)(void *context); /* optional; never struck */
    bool may_recover;                                       /* excuses every fault */
} Sweep;

/* Runs the work once unharmed, so that caches fill, and then with its first step failed, its
 * second and so on until it has no more. Each run must report its fault, as TC_OUT_OF_MEMORY or
 * TC_DEVICE_FAILED with a message, and leave nothing behind. */
tc_status fault_sweep(const Sweep *sweep, long *faults);

#endif
