#include "helpers.h"

enum {
    IMAGES = 12,
    PIXELS = 14 * 15 * 2
};

static const tc_shape INPUT = {14, 15, 2};
static const int LABELS[IMAGES] = {0, 1, 2, 2, 1, 0, 0, 0, 1, 2, 1, 0};
static const size_t ORDER[IMAGES] = {3, 1, 4, 11, 5, 9, 2, 6, 0, 8, 7, 10};
static const tc_trainer_options VARIED = {
    .batch = IMAGES,
    .augmentation = {.rotation = 10, .scale = 0.1F, .gain = 0.2F, .mirror = true},
    .seed = 5};

/* Returns the steps' mean loss, and leaves their weights in the net. `gradient` may be NULL. */
static double train(tc_device *device, tc_net *net, const tc_trainer_options *options, int steps,
                    float rate, float *gradient) {
    AUTO_FREE float *images = random_floats((size_t)IMAGES * PIXELS);
    tc_trainer *trainer;
    double loss;
    ASSERT_OK(
        tc_trainer_create(device, net, &(tc_examples){images, LABELS, IMAGES}, options, &trainer));
    for (int i = 0; i < steps; i++)
        ASSERT_OK(tc_trainer_step(trainer, ORDER, IMAGES, rate));
    ASSERT_OK(tc_trainer_loss(trainer, &loss));
    if (gradient)
        ASSERT_OK(tc_trainer_gradient(trainer, gradient));
    if (rate > 0)
        ASSERT_OK(tc_trainer_fetch(trainer, net));
    tc_trainer_destroy(trainer);
    return loss;
}

/* Along its own direction, a tensor's gradient says how fast the loss rises. The same seed gives
 * the same dropout and augmentation. */
static void assert_finite_differences(const char *layers, double tolerance) {
    const float distance = 2e-3F;
    tc_device *device = open_processor(2, 0);
    tc_net *net = parse(INPUT, layers);
    AUTO_FREE float *gradient = random_floats(tc_net_describe(net)->weight_count);
    train(device, net, &VARIED, 1, 0, gradient);
    const tc_tensor *tensor;
    for (size_t t = 0; (tensor = tc_net_tensor(net, t)); t++) {
        const float *direction = gradient + (tensor->values - tc_net_weights(net));
        float norm = 0;
        for (size_t i = 0; i < tensor->count; i++)
            norm = hypotf(norm, direction[i]);
        double losses[3];
        for (int move = 0; move < 3; move++) { /* out, across to the other side, and back */
            for (size_t i = 0; i < tensor->count; i++)
                tensor->values[i] +=
                    (move == 1 ? -2 : 1) * distance * (norm > 1e-5F ? direction[i] / norm : 1);
            losses[move] = train(device, net, &VARIED, 1, 0, NULL);
        }
        const double slope = (losses[0] - losses[1]) / (2 * distance);
        cr_assert_float_eq(slope, norm, tolerance * norm + 2e-4,
                           "%s: %g by differences, %g by the gradient", tensor->name, slope, norm);
    }
    tc_net_destroy(net);
    tc_device_close(device);
}

Test(training, gradients_of_smooth_layers_match_finite_differences) {
    assert_finite_differences(
        "conv 5 pad=1, batchnorm, tanh, avgpool 2, conv 6 size=2 stride=2, tanh, dropout 0.3, "
        "dense 7, tanh, dense 3",
        0.002);
}

Test(training, so_do_those_with_corners) {
    assert_finite_differences("conv 17, relu, maxpool 2, conv 18 pad=1, hardtanh, maxpool 3 "
                              "stride=2, dense 9, relu, dense 3",
                              0.02);
}

static const char LAYERS[] =
    "conv 8, relu, maxpool 2, conv 8, relu, dropout 0.25, maxpool 2, dense 3";

Test(training, adam_learns_a_small_set) {
    tc_device *device = open_processor(2, 0);
    tc_net *net = parse(INPUT, "conv 8, relu, maxpool 2, conv 8, relu, dense 3");
    const tc_trainer_options options = {.batch = IMAGES};
    cr_assert_gt(train(device, net, &options, 1, 0, NULL), 0.9);
    train(device, net, &options, 60, 0.01F, NULL);
    cr_assert_lt(train(device, net, &options, 1, 0, NULL), 0.05);
    tc_net_destroy(net);
    tc_device_close(device);
}

static tc_net *trained_with(int threads, uint64_t largest_buffer) {
    tc_device *device = open_processor(threads, largest_buffer);
    tc_net *net = parse(INPUT, LAYERS);
    tc_trainer_options options = VARIED;
    options.optimizer = TC_SGD;
    train(device, net, &options, 3, 0.1F, NULL);
    tc_device_close(device);
    return net;
}

Test(training, threads_change_no_bit_and_a_batch_in_parts_only_roundings) {
    tc_net *one = trained_with(1, 0);
    tc_net *seven = trained_with(7, 0);
    tc_net *in_parts =
        trained_with(2, 20000); /* less than the examples, or than one batch's maps */
    const size_t count = tc_net_describe(one)->weight_count;
    cr_assert_arr_eq(tc_net_weights(one), tc_net_weights(seven), count * sizeof(float));
    for (size_t i = 0; i < count; i++)
        cr_assert_float_eq(tc_net_weights(in_parts)[i], tc_net_weights(one)[i], 1e-5);
    tc_net_destroy(one);
    tc_net_destroy(seven);
    tc_net_destroy(in_parts);
}

Test(training, class_weights_count_alike_in_batches_of_one_and_of_all) {
    AUTO_FREE float *images = random_floats((size_t)IMAGES * PIXELS);
    tc_device *device = open_processor(1, 0);
    tc_net *net = parse(INPUT, "dense 3");
    const tc_trainer_options options = {.class_weights = (const float[]){1, 20, 0.5F}};
    tc_trainer *trainer;
    ASSERT_OK(
        tc_trainer_create(device, net, &(tc_examples){images, LABELS, IMAGES}, &options, &trainer));
    double together;
    double singly;
    ASSERT_OK(tc_trainer_step(trainer, ORDER, IMAGES, 0));
    ASSERT_OK(tc_trainer_loss(trainer, &together));
    for (int i = 0; i < IMAGES; i++)
        ASSERT_OK(tc_trainer_step(trainer, ORDER + i, 1, 0));
    ASSERT_OK(tc_trainer_loss(trainer, &singly));
    cr_assert_float_eq(singly, together, 1e-5);
    tc_trainer_destroy(trainer);
    tc_net_destroy(net);
    tc_device_close(device);
}

Test(training, a_trainer_short_of_memory_leaves_room_for_validation) {
    AUTO_FREE float *images = random_floats((size_t)IMAGES * PIXELS);
    tc_net *net = parse(INPUT, "conv 32 pad=1, relu, conv 32, relu, maxpool 2, dense 64, dense 3");
    for (uint64_t memory = 4 << 20; memory < 12 << 20; memory += 1 << 20) {
        tc_device *device;
        tc_trainer *trainer;
        tc_runner *runner;
        float scores[IMAGES * 3];
        ASSERT_OK(tc_device_open(&(tc_device_options){.id = "simd", .threads = 1, .memory = memory},
                                 &device));
        ASSERT_OK(tc_trainer_create(device, net, &(tc_examples){images, LABELS, IMAGES},
                                    &(tc_trainer_options){.batch = 256}, &trainer));
        ASSERT_OK(tc_trainer_step(trainer, ORDER, IMAGES, 0));
        ASSERT_OK(tc_runner_create(device, net, NULL, &runner));
        ASSERT_OK(tc_runner_score(runner, images, IMAGES, scores));
        tc_runner_destroy(runner);
        tc_trainer_destroy(trainer);
        tc_device_close(device);
    }
    tc_net_destroy(net);
}

Test(training, divergence_and_bad_examples_are_named) {
    AUTO_FREE float *images = random_floats((size_t)IMAGES * PIXELS);
    tc_device *device = open_processor(1, 0);
    tc_net *two_classes = parse(INPUT, "dense 1");
    tc_net *net = parse(INPUT, "dense 8, dense 8, dense 3");
    const tc_examples examples = {images, LABELS, IMAGES};
    tc_trainer *trainer;
    ASSERT_FAILS(tc_trainer_create(device, two_classes, &examples, NULL, &trainer), TC_INVALID,
                 "example 2 has label 2");

    ASSERT_OK(tc_trainer_create(device, net, &examples, &(tc_trainer_options){.optimizer = TC_SGD},
                                &trainer));
    ASSERT_FAILS(tc_trainer_step(trainer, &(size_t){IMAGES}, 1, 0), TC_INVALID, "no example 12");
    ASSERT_FAILS(tc_trainer_fetch(trainer, two_classes), TC_INVALID, "differs");
    for (int i = 0; i < 6; i++)
        ASSERT_OK(tc_trainer_step(trainer, ORDER, IMAGES, 1e12F));
    const float weight = tc_net_weights(net)[0];
    ASSERT_FAILS(tc_trainer_loss(trainer, &(double){0}), TC_DIVERGED, "lower learning rate");
    ASSERT_FAILS(tc_trainer_fetch(trainer, net), TC_DIVERGED, "lower learning rate");
    cr_assert_eq(tc_net_weights(net)[0], weight);
    tc_trainer_destroy(trainer);
    tc_net_destroy(net);
    tc_net_destroy(two_classes);
    tc_device_close(device);
}
