/* Usage: two-threads DEVICE [JOB]
 *
 * Two threads, each with its own device and a team of two, run every job at the same time. They
 * must get the answers that one thread gets alone. ThreadSanitizer judges the rest. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/status.h"
#include "jobs.h"

typedef struct Worker {
    const char *id;
    const Job *job;
    uint64_t digest;
} Worker;

static void *work(void *context) {
    Worker *worker = context;
    tc_device *device;
    if (tc_device_open(&(tc_device_options){.id = worker->id, .threads = 2}, &device) != TC_OK ||
        worker->job->run(device, &worker->digest) != TC_OK) {
        fprintf(stderr, "%s: %s\n", worker->job->name, tc_error_message());
        abort();
    }
    tc_device_close(device);
    return NULL;
}

/* The pair goes first, so that it also meets whatever is set up on first use. */
static bool agree(const char *id, const Job *job) {
    Worker workers[3] = {{id, job, 0}, {id, job, 1}, {id, job, 2}};
    pthread_t other;
    if (pthread_create(&other, NULL, work, &workers[0]) != 0)
        return false;
    work(&workers[1]);
    pthread_join(other, NULL);
    work(&workers[2]);
    return workers[0].digest == workers[2].digest && workers[1].digest == workers[2].digest;
}

int main(int argc, char **argv) {
    bool all_agree = argc >= 2;
    for (const Job *job = JOBS; all_agree && job->name; job++) {
        if (argc > 2 && strcmp(argv[2], job->name) != 0)
            continue;
        all_agree = agree(argv[1], job);
        printf("%s on %s: %s\n", job->name, argv[1], all_agree ? "same answers" : "OTHER ANSWERS");
    }
    return all_agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
