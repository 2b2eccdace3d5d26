#include "core/fault.h"

#include <stdatomic.h>

static _Thread_local long steps_to_fault;
static atomic_long live_resources;

void fault_schedule(long nth) {
    steps_to_fault = nth;
}

bool fault_is_pending(void) {
    return steps_to_fault > 0;
}

bool fault_strikes(void) {
    return steps_to_fault > 0 && --steps_to_fault == 0;
}

void fault_count_resource(int change) {
    atomic_fetch_add_explicit(&live_resources, change, memory_order_relaxed);
}

long fault_live_resources(void) {
    return atomic_load(&live_resources);
}
