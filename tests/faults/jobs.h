/* The whole life of a tiny model of each kind: made, trained and used. */
#ifndef TERCET_TESTS_JOBS_H
#define TERCET_TESTS_JOBS_H

#include "tercet/device.h"

typedef struct Job {
    const char *name;
    /* Sets `digest` to a checksum of the model's answers. */
    tc_status (*run)(tc_device *device, uint64_t *digest);
} Job;

/* The last has no name. */
extern const Job JOBS[];

#endif
