/* Whole nets through the public interface: scores by every method, and steps of training. */
#include "harness/nets.h"
#include "reference/net.h"

typedef struct NetShape {
    int images;
    tc_shape input;
    const char *layers;
} NetShape;

static const NetShape SCORED[] = {
    {2,
     {12, 13, 1},
     "conv 5, relu, maxpool 2, conv 9 pad=1, maxpool 2, hardtanh, dense 7, relu, dense 1"},
    {3,
     {64, 64, 1},
     "conv 32, relu, maxpool 2, conv 32, relu, maxpool 2, conv 32, relu, maxpool 2, "
     "dense 128, relu, dense 1"},
    {2,
     {37, 29, 3},
     "conv 24 pad=1, batchnorm, relu, maxpool 2, conv 48 pad=1, batchnorm, relu, "
     "dropout 0.5, maxpool 2, conv 33 pad=1, tanh, globalpool, dense 5"},
    {5,
     {21, 18, 2},
     "avgpool 2, tanh, conv 6 size=5 stride=2 pad=2, relu, maxpool 3 stride=2, conv 3 size=2"},
    {41, {3, 5, 7}, "dense 33, batchnorm, hardtanh, dense 4"},
    {1, {1, 1, 3}, "dropout 0.5"}};

static const NetShape TRAINED[] = {
    {3,
     {12, 13, 1},
     "conv 5, relu, maxpool 2, conv 9 pad=1, maxpool 2, hardtanh, dense 7, relu, dense 1"},
    {4,
     {11, 9, 3},
     "conv 6 pad=1, batchnorm, relu, maxpool 2, conv 33 pad=1, batchnorm, tanh, globalpool, dense "
     "3"},
    {2,
     {21, 18, 2},
     "avgpool 2, conv 4, tanh, conv 6 size=5 stride=2 pad=2, relu, maxpool 3 stride=1, conv 3 "
     "size=2"},
    {2, {17, 19, 1}, "conv 17, tanh, conv 18, tanh, avgpool 3 stride=2, conv 4, dense 2"},
    {5, {2, 6, 3}, "dense 9, relu, dense 2"},
    {9, {3, 5, 7}, "dense 33, batchnorm, hardtanh, dense 4"}};

/* Bounds through a whole net would be too loose to mean anything, and the cases above have the
 * strict ones. Here every value must be within this share of the largest. */
static const double TOLERANCE = 3e-5;
static const double NMSE = 1e-10;

static Expected near(Check *check, const double *values, size_t count) {
    double largest = 0.1;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    return (Expected){values, check_filled(check, count, largest), TOLERANCE, .nmse = NMSE};
}

static tc_status make_net(Check *check, const NetShape *shape, tc_net **net) {
    check_describe(check, "%d of %d x %d x %d through %s", shape->images, shape->input.width,
                   shape->input.height, shape->input.channels, shape->layers);
    return nets_make(check, shape->input, shape->layers, net);
}

static tc_status expect_scores(Check *check, const NetShape *shape, const tc_net *net) {
    ReferenceNet reference = reference_net(net, &check->arena);
    const Volume images = volume_uniform(check, shape->images, shape->input);
    const Volume expected = reference_net_forward(&reference, images, false);
    const size_t count = volume_count(expected);
    for (tc_method method = TC_METHOD_BEST; method <= TC_METHOD_LINES; method++)
        TRY(nets_expect_scores(check, net, (tc_runner_options){.method = method}, images, count,
                               near(check, expected.values, count)));
    return TC_OK;
}

static tc_status scores(Check *check, const void *shape) {
    tc_net *net;
    TRY(make_net(check, shape, &net));
    const tc_status status = expect_scores(check, shape, net);
    tc_net_destroy(net);
    return status;
}

/* One step of plain descent, as the reference takes it. */
typedef struct Lesson {
    tc_examples examples;
    size_t *order;
    double loss, *gradient, *weights;
} Lesson;

static const float RATE = 0.25F;
static const float CLASS_WEIGHTS[] = {1, 3, 0.5F, 2};

static Lesson prepare_lesson(Check *check, const NetShape *shape, const tc_net *net) {
    const int images = shape->images;
    const int outputs = tc_net_describe(net)->outputs;
    ReferenceNet reference;
    Volume pixels;
    Volume found;
    /* A gradient jumps where a maximum or a clamp goes the other way, so keep clear of those. */
    do {
        reference = reference_net(net, &check->arena);
        pixels = volume_uniform(check, images, shape->input);
        found = reference_net_forward(&reference, pixels, true);
    } while (reference.margin < TOLERANCE);

    int *labels = ARENA_NEW(&check->arena, int, images);
    Lesson lesson = {
        .examples = {check_floats(check, pixels.values, volume_count(pixels)), labels, images},
        .order = ARENA_NEW(&check->arena, size_t, images),
        .weights = reference.weights};
    double weight_sum = 0;
    for (int i = 0; i < images; i++) {
        labels[i] = (int)random_below(&check->random, larger(outputs, 2));
        weight_sum += CLASS_WEIGHTS[labels[i]];
        lesson.order[i] = images - 1 - i;
    }
    const Volume gradient = volume_zeros(check, images, volume_shape(found));
    for (size_t i = 0; i < (size_t)images; i++)
        lesson.loss += reference_cross_entropy(found.values + i * outputs, outputs, labels[i],
                                               CLASS_WEIGHTS[labels[i]] / weight_sum,
                                               gradient.values + i * outputs);
    lesson.gradient = reference_net_back(&reference, gradient);
    for (size_t i = 0; i < tc_net_describe(net)->weight_count; i++)
        lesson.weights[i] -= RATE * lesson.gradient[i];
    return lesson;
}

static tc_status expect_step(Check *check, const Lesson *lesson, tc_trainer *trainer,
                             tc_net *result) {
    const size_t count = tc_net_describe(result)->weight_count;
    float *gradient = check_floats(check, check_filled(check, count, NAN), count);
    double loss;
    TRY(tc_trainer_step(trainer, lesson->order, lesson->examples.count, RATE));
    TRY(tc_trainer_loss(trainer, &loss));
    TRY(tc_trainer_gradient(trainer, gradient));
    TRY(tc_trainer_fetch(trainer, result));
    TRY(check_compare("loss", &(float){(float)loss}, 1, near(check, &lesson->loss, 1)));
    TRY(check_compare("gradient", gradient, count, near(check, lesson->gradient, count)));
    return check_compare("weights", tc_net_weights(result), count,
                         near(check, lesson->weights, count));
}

static tc_status expect_training(Check *check, const NetShape *shape, const tc_net *net,
                                 tc_net *result) {
    const Lesson lesson = prepare_lesson(check, shape, net);
    for (tc_method method = TC_METHOD_BEST; method <= TC_METHOD_FUSED; method++) {
        const tc_trainer_options options = {.batch = shape->images + 1,
                                            .optimizer = TC_SGD,
                                            .class_weights = CLASS_WEIGHTS,
                                            .method = method};
        tc_trainer *trainer;
        TRY(tc_trainer_create(check->device, net, &lesson.examples, &options, &trainer));
        const tc_status status = expect_step(check, &lesson, trainer, result);
        tc_trainer_destroy(trainer);
        TRY(status);
    }
    return TC_OK;
}

static tc_status training(Check *check, const void *shape) {
    tc_net *net;
    tc_net *result;
    TRY(make_net(check, shape, &net));
    tc_status status = tc_net_copy(net, &result);
    if (status == TC_OK)
        status = expect_training(check, shape, net, result);
    tc_net_destroy(result);
    tc_net_destroy(net);
    return status;
}

const Case NET_CASES[] = {WHOLE_CASE("net-scores", scores, SCORED, 1),
                          WHOLE_CASE("net-training", training, TRAINED, 1),
                          {0}};
