/* Lets a test fail each allocation and driver call in turn, and see what was left behind. */
#ifndef TERCET_CORE_FAULT_H
#define TERCET_CORE_FAULT_H

#include <stdbool.h>

/* Makes this thread's nth fallible step from now fail, counting from 1. 0 cancels. */
void fault_schedule(long nth);

/* Whether the scheduled fault is still to come. */
bool fault_is_pending(void);

/* Asked once before each fallible step: true if this is the one to fail. */
bool fault_strikes(void);

/* Counts allocations and driver objects as they come (+1) and go (-1). */
void fault_count_resource(int change);
long fault_live_resources(void);

#endif
