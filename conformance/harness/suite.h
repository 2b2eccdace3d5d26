/* Runs cases on a device, through every variant of their kernels. */
#ifndef TERCET_CONFORMANCE_HARNESS_SUITE_H
#define TERCET_CONFORMANCE_HARNESS_SUITE_H

#include "harness/check.h"

typedef enum Depth {
    DEPTH_QUICK, /* the small shapes, with the variants that the library would choose */
    DEPTH_SMALL, /* the small shapes, with every variant */
    DEPTH_FULL
} Depth;

enum {
    SUITE_MOST_VARIANTS = 512
};

typedef struct Suite {
    tc_device *device;
    Depth depth;
    uint64_t seed;

    /* The variants launched so far, and in which shape of which case each last was. */
    struct Launched {
        const Kernel *kernel;
        const Variant *variant;
        long shape;
    } launched[SUITE_MOST_VARIANTS];
    int launched_count;
    long shape;
    bool met_new_variant;
    char variants[256]; /* of the latest run */
} Suite;

/* The trial's watching is set here. The suite must stay where it is until it is closed. */
tc_status suite_open(Suite *suite, const tc_device_options *options, Trial trial, Depth depth,
                     uint64_t seed);
void suite_close(Suite *suite);

/* How many of the case's shapes are run at the suite's depth. */
int suite_shape_count(const Suite *suite, const Case *test);

/* Stops at the first failure, whose message has all that it takes to repeat it. */
tc_status suite_run(Suite *suite, const Case *test);

/* Fails if a kernel that ran has a variant for this kind of device that never did. */
tc_status suite_check_coverage(const Suite *suite);

#endif
