#include "harness/nets.h"

tc_status nets_make(Check *check, tc_shape input, const char *layers, tc_net **net) {
    TRY(tc_net_parse(input, layers, random_word(&check->random), net));
    const tc_tensor *tensor;
    for (size_t t = 0; (tensor = tc_net_tensor(*net, t)); t++)
        for (size_t i = 0; tensor->rank == 1 && i < tensor->count; i++)
            tensor->values[i] += random_between(&check->random, -0.2F, 0.2F);
    return TC_OK;
}

tc_status nets_expect_scores(Check *check, const tc_net *net, tc_runner_options options,
                             Volume images, size_t count, Expected expected) {
    float *found = check_floats(check, check_filled(check, count, NAN), count);
    tc_runner *runner;
    options.batch = larger(images.images - 1, 1);
    TRY(tc_runner_create(check->device, net, &options, &runner));
    const tc_status status = tc_runner_score(
        runner, check_floats(check, images.values, volume_count(images)), images.images, found);
    tc_runner_destroy(runner);
    TRY(status);
    return check_compare("scores", found, count, expected);
}
