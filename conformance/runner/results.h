/* The outcome of each case on each device, and their reports. */
#ifndef TERCET_CONFORMANCE_RUNNER_RESULTS_H
#define TERCET_CONFORMANCE_RUNNER_RESULTS_H

#include <stdbool.h>

#include "core/status.h"
#include "reference/arena.h"

typedef enum Outcome {
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_SKIPPED
} Outcome;

/* Starts as zeros; releasing its arena frees it. */
typedef struct Results {
    struct Result *first, *last;
    int counts[OUTCOME_SKIPPED + 1];
    Arena arena;
} Results;

/* A failure is also told at once. */
void results_add(Results *results, const char *device, const char *name, Outcome outcome,
                 const char *reason, double seconds);
void results_add_status(Results *results, const char *device, const char *name, tc_status status,
                        double seconds);

/* Whether one of the backend's devices has any result, or has passed a case. */
bool results_has_backend(const Results *results, const char *backend, bool passed);

/* `backends` ends with NULL. */
tc_status results_print(const Results *results, const char *const *backends, bool as_json);
tc_status results_write_junit(const Results *results, const char *suite, const char *path);

#endif
