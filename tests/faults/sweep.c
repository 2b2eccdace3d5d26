/* Usage: sweep-device DEVICE
 *
 * Fails each allocation and driver call in turn, while the device is opened and in every job. */
#include <stdio.h>
#include <stdlib.h>

#include "core/fault.h"
#include "jobs.h"

typedef struct Trial {
    tc_device_options options;
    tc_device *device;
    const Job *job;
} Trial;

static tc_status open_and_close(void *context) {
    const Trial *trial = context;
    tc_device *device;
    TRY(tc_device_open(&trial->options, &device));
    tc_device_close(device);
    return TC_OK;
}

/* One device serves all runs, so each also shows that it has survived the faults before. */
static tc_status run_job(void *context) {
    const Trial *trial = context;
    return trial->job->run(trial->device, &(uint64_t){0});
}

static tc_status sweep_and_tell(const char *name, const Sweep *sweep) {
    long faults;
    if (fault_sweep(sweep, &faults) != TC_OK)
        return FAIL(TC_BAD_DATA, "%s: %s", name, tc_error_message());
    printf("%ld faults injected in %s\n", faults, name);
    return TC_OK;
}

static tc_status sweep_all(Trial *trial) {
    /* A failure of the kernel cache is only a miss. */
    TRY(sweep_and_tell("opening", &(Sweep){open_and_close, trial, .may_recover = true}));
    TRY(tc_device_open(&trial->options, &trial->device));
    for (trial->job = JOBS; trial->job->name; trial->job++)
        TRY(sweep_and_tell(trial->job->name, &(Sweep){.work = run_job, .context = trial}));
    return TC_OK;
}

int main(int argc, char **argv) {
    Trial trial = {.options = {.id = argc > 1 ? argv[1] : "simd", .threads = 1}};
    const tc_status status = sweep_all(&trial);
    if (status != TC_OK)
        fprintf(stderr, "%s\n", tc_error_message());
    tc_device_close(trial.device);
    return status == TC_OK && fault_live_resources() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
