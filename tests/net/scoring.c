#include "helpers.h"

static const tc_shape INPUT = {64, 64, 1};
static const size_t PIXELS = 64 * 64;

static float *score(tc_device *device, const tc_net *net, const float *images, size_t count) {
    tc_runner *runner;
    float *scores;
    ASSERT_OK(ALLOCATE(scores, count * tc_net_describe(net)->outputs));
    ASSERT_OK(tc_runner_create(device, net, &(tc_runner_options){.batch = count}, &runner));
    ASSERT_OK(tc_runner_score(runner, images, count, scores));
    tc_runner_destroy(runner);
    tc_device_close(device);
    return scores;
}

Test(scoring, a_200_mb_job_in_buffers_of_16_mb_or_1_gives_the_unsplit_result) {
    const size_t count = 12801;
    AUTO_FREE float *images = random_floats(count * PIXELS);
    tc_net *net = parse(INPUT, "conv 2 size=2 stride=16, relu, dense 1");
    AUTO_FREE float *whole = score(open_processor(2, 0), net, images, count);
    for (uint64_t limit = 1 << 20; limit <= 16 << 20; limit *= 16) {
        AUTO_FREE float *split = score(open_processor(2, limit), net, images, count);
        cr_assert_arr_eq(split, whole, count * sizeof(float));
    }
    tc_net_destroy(net);
}

Test(scoring, threads_change_no_bit) {
    AUTO_FREE float *images = random_floats(5 * PIXELS);
    tc_net *net = parse(INPUT, "conv 32, relu, maxpool 2, conv 32, relu, maxpool 2, dense 3");
    AUTO_FREE float *one = score(open_processor(1, 0), net, images, 5);
    AUTO_FREE float *seven = score(open_processor(7, 0), net, images, 5);
    cr_assert_arr_eq(one, seven, 15 * sizeof(float));
    tc_net_destroy(net);
}

Test(scoring, what_cannot_be_scored_is_named) {
    AUTO_FREE float *images = random_floats(3 * PIXELS);
    tc_net *net = parse(INPUT, "conv 4, relu, globalpool");
    tc_device *device = open_processor(1, 0);
    tc_device *tiny = open_processor(1, 20000);
    tc_runner *runner;
    float scores[12];
    ASSERT_FAILS(tc_runner_create(tiny, net, NULL, &runner), TC_OUT_OF_MEMORY, "one image needs");

    ASSERT_OK(tc_runner_create(device, net, NULL, &runner));
    images[2 * PIXELS + 9] = NAN;
    ASSERT_FAILS(tc_runner_score(runner, images, 3, scores), TC_BAD_DATA, "image 2");
    ASSERT_OK(tc_runner_score(runner, images, 2, scores));
    tc_runner_destroy(runner);

    tc_net_weights(net)[5] = INFINITY;
    ASSERT_FAILS(tc_runner_create(device, net, NULL, &runner), TC_BAD_DATA, "weights");
    tc_net_destroy(net);
    tc_device_close(device);
    tc_device_close(tiny);
}
