#include "core/fault.h"

#include <stdatomic.h>

static _Thread_local long steps_to_fault;
static _Thread_local bool is_excused;
static atomic_long live_resources;

long fault_schedule(long nth) {
    const long left = steps_to_fault;
    steps_to_fault = nth;
    return left;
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

void fault_excuse(void) {
    is_excused = true;
}

static tc_status run_with_fault(const Sweep *sweep, long nth, bool *has_struck) {
    if (sweep->before)
        sweep->before(sweep->context);
    status_explain("%s", "");
    is_excused = sweep->may_recover;
    fault_schedule(nth);
    const tc_status status = sweep->work(sweep->context);
    *has_struck = fault_schedule(0) == 0;
    if (sweep->after)
        sweep->after(sweep->context);
    return status;
}

tc_status fault_sweep(const Sweep *sweep, long *faults) {
    bool has_struck;
    *faults = 0;
    TRY(run_with_fault(sweep, 0, &has_struck));
    const long resources = fault_live_resources();
    for (long nth = 1;; *faults = nth++) {
        const tc_status status = run_with_fault(sweep, nth, &has_struck);
        if (fault_live_resources() != resources)
            return FAIL(TC_BAD_DATA, "failing step %ld leaks %ld resources", nth,
                        fault_live_resources() - resources);
        if (!has_struck)
            return nth > 1 ? status : FAIL(TC_BAD_DATA, "there was nothing to fail");
        const bool is_reported =
            (status == TC_OUT_OF_MEMORY || status == TC_DEVICE_FAILED) && *tc_error_message();
        if (!is_reported && !(status == TC_OK && is_excused))
            return FAIL(TC_BAD_DATA, "failing step %ld gives status %d and the message \"%s\"", nth,
                        (int)status, tc_error_message());
    }
}
