/* Times a runner stage by stage. */
#include <stdio.h>

#include "core/clock.h"
#include "net/runner.h"

static const double SECONDS_A_STAGE = 0.05;

static void describe(const Plan *plan, int stage, int next, const Launch *launch,
                     tc_stage_time *time) {
    *time = (tc_stage_time){.first_layer = (size_t)plan->stages[stage].layer,
                            .last_layer = (size_t)plan->stages[next - 1].last_layer};
    snprintf(time->kernel, sizeof time->kernel, "%s %s", launch->kernel->name,
             launch->grid.variant->label);
}

/* Doubles the repeats until the wait at their end no longer counts. */
static tc_status time_sequence(Sequence *sequence, double *seconds) {
    double elapsed = 0;
    for (int repeats = 1; repeats <= 4 || elapsed < SECONDS_A_STAGE / 2; repeats *= 2) {
        const double start = clock_seconds();
        for (int i = 0; i < repeats; i++)
            TRY(sequence_run(sequence));
        TRY(tc_device_wait(sequence->device));
        elapsed = clock_seconds() - start;
        *seconds = elapsed / repeats;
    }
    return TC_OK;
}

tc_status tc_runner_profile(tc_runner *runner, tc_stage_time *times, size_t *count) {
    REQUIRE(runner && times && count, "a profile needs a runner and room for the times");
    const Plan *plan = &runner->plan;
    Maps maps[NET_MOST_LAYERS + 1];
    TRY(runner_allocate_ends(runner));
    runner_place_maps(runner, runner->images, runner->scores, maps);
    *count = 0;
    for (int stage = 0; stage < plan->count;) {
        Sequence sequence = {.device = runner->store.device};
        double seconds = 0;
        const int next = runner_add_stage(runner, &sequence, stage, runner->capacity, maps);
        const tc_status status = time_sequence(&sequence, &seconds);
        if (status == TC_OK) {
            describe(plan, stage, next, &sequence.launches[sequence.count - 1], &times[*count]);
            times[(*count)++].seconds = seconds / runner->capacity;
        }
        sequence_clear(&sequence);
        TRY(status);
        stage = next;
    }
    return TC_OK;
}
