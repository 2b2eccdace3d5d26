#include "support/sweep.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <stdlib.h>

/* Jansson can do without some of its allocations, so the work may still succeed. */
static void *allocate_for_json(size_t size) {
    if (fault_strikes()) {
        fault_excuse();
        return NULL;
    }
    fault_count_resource(+1);
    return malloc(size);
}

static void free_for_json(void *memory) {
    fault_count_resource(memory ? -1 : 0);
    free(memory);
}

/* Jansson's hooks belong to the whole process, so it is the test that sets them. */
long sweep_or_fail(const Sweep *sweep, const char *file, int line) {
    long faults;
    json_set_alloc_funcs(allocate_for_json, free_for_json);
    const tc_status status = fault_sweep(sweep, &faults);
    json_set_alloc_funcs(malloc, free);
    cr_assert_eq(status, TC_OK, "%s:%d: %s", file, line, tc_error_message());
    cr_log_info("%ld faults injected at %s:%d", faults, file, line);
    return faults;
}
