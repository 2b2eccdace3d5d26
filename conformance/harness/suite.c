#include "harness/suite.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "device/grid.h"

static int find(const Suite *suite, const Variant *variant) {
    int index = 0;
    while (index < suite->launched_count && suite->launched[index].variant != variant)
        index++;
    return index;
}

static void note_launch(void *context, const Kernel *kernel, const Variant *variant) {
    Suite *suite = context;
    const size_t used = strlen(suite->variants);
    if (kernel->variant_count > 1)
        snprintf(suite->variants + used, sizeof suite->variants - used, ", %s %s", kernel->name,
                 variant->label);
    const int index = find(suite, variant);
    if (index == SUITE_MOST_VARIANTS)
        return;
    suite->met_new_variant |= suite->launched[index].shape != suite->shape;
    suite->launched[index] = (struct Launched){kernel, variant, suite->shape};
    suite->launched_count += index == suite->launched_count;
}

tc_status suite_open(Suite *suite, const tc_device_options *options, Trial trial, Depth depth,
                     uint64_t seed) {
    *suite = (Suite){.depth = depth, .seed = seed};
    trial.poisons = true;
    trial.launched = note_launch;
    trial.context = suite;
    return device_open(options, &trial, &suite->device);
}

void suite_close(Suite *suite) {
    tc_device_close(suite->device);
    suite->device = NULL;
}

static void mention_option(const char *name, int value) {
    if (value)
        status_explain("%s --%s %d", tc_error_message(), name, value);
}

static tc_status run_variation(Suite *suite, const Case *test, int shape, int variation) {
    suite->device->trial.variation = variation;
    suite->met_new_variant = false;
    suite->variants[0] = '\0';
    const tc_status status = check_run(suite->device, test, shape, suite->seed);
    suite->device->trial.variation = 0;
    if (status == TC_OK)
        return TC_OK;
    const Trial *trial = &suite->device->trial;
    status_explain("%s (--case %s --device %s", tc_error_message(), test->name,
                   suite->device->info.id);
    mention_option("lanes", trial->lanes);
    mention_option("gangs", trial->most_gangs);
    mention_option("local-memory", trial->scratch_floats * (int)sizeof(float));
    return FAIL(status, "%s --seed %" PRIu64 "%s)", tc_error_message(), suite->seed,
                suite->variants);
}

int suite_shape_count(const Suite *suite, const Case *test) {
    return suite->depth == DEPTH_FULL ? test->shape_count
                                      : smaller(test->small_count, test->shape_count);
}

tc_status suite_run(Suite *suite, const Case *test) {
    for (int shape = 0; shape < suite_shape_count(suite, test); shape++) {
        suite->shape++;
        int variation = suite->depth != DEPTH_QUICK && test->varies;
        do
            TRY(run_variation(suite, test, shape, variation));
        while (variation++ && suite->met_new_variant && suite->variants[0]);
    }
    return TC_OK;
}

tc_status suite_check_coverage(const Suite *suite) {
    for (int i = 0; i < suite->launched_count; i++) {
        const Kernel *kernel = suite->launched[i].kernel;
        for (const Variant *variant = kernel->variants;
             variant < kernel->variants + kernel->variant_count; variant++)
            if (variant->targets & suite->device->traits.target &&
                find(suite, variant) == suite->launched_count)
                return FAIL(TC_BAD_DATA, "no case ran %s %s on %s", kernel->name, variant->label,
                            suite->device->info.id);
    }
    return TC_OK;
}
