/* The blocked form of per-image descent, against plain steps on the whole net. */
#include "tercet/sgd.h"

#include "harness/volumes.h"
#include "reference/sgd.h"

typedef struct Shape {
    int images, pixels;
    const char *layers;
    int steps, block;
    uint64_t largest_buffer; /* so that the images go in bands */
} Shape;

static const Shape SHAPES[] = {
    {3, 9, "dense 5, hardtanh, dense 3, hardtanh, dense 1", 4, 0, 0},
    {3, 2, "dense 2", 5, 2, 0},
    {70, 131, "dense 33, hardtanh, dense 17, hardtanh, dense 1", 150, 0, 0},
    {300, 37, "dense 8, tanh, dense 3", 131, 0, 0},
    {90, 1031, "dense 7, relu, dense 65, relu, dense 4", 100, 67, 200000}};

/* Descent amplifies rounding, so the rates are small; the clip is such that some steps reach it. */
static const float FIRST_RATE = 0.002F;
static const float RATE = 0.01F;
static const float CLIP = 8;
static const double TOLERANCE = 2e-5;

typedef struct Course {
    tc_examples examples;
    size_t *order;
    double *scores, *weights;
} Course;

/* Returns false if a clamp came so near to going the other way that rounding could decide it. */
static bool plan_course(Check *check, const Shape *shape, const tc_net *net, Course *course) {
    const size_t outputs = tc_net_describe(net)->outputs;
    const Volume images = volume_uniform(check, shape->images, (tc_shape){1, 1, shape->pixels});
    ReferenceNet reference = reference_net(net, &check->arena);
    int *labels = ARENA_NEW(&check->arena, int, shape->images);
    *course =
        (Course){{check_floats(check, images.values, volume_count(images)), labels, shape->images},
                 ARENA_NEW(&check->arena, size_t, shape->steps),
                 check_zeros(check, shape->steps * outputs),
                 reference.weights};
    for (int i = 0; i < shape->images; i++)
        labels[i] = (int)random_below(&check->random, larger((int)outputs, 2));
    for (int step = 0; step < shape->steps; step++) {
        const size_t example = course->order[step] = random_below(&check->random, shape->images);
        const Volume image = {1, 1, 1, shape->pixels, images.values + example * shape->pixels};
        const Volume scores =
            reference_sgd_step(&reference, image, labels[example], FIRST_RATE, RATE, CLIP);
        for (size_t i = 0; i < outputs; i++)
            course->scores[step * outputs + i] = scores.values[i];
        if (reference.margin < TOLERANCE)
            return false;
    }
    return true;
}

/* With a fetch part of the way, after which the steps go on. */
static tc_status expect_course(Check *check, const Shape *shape, const Course *course, tc_sgd *sgd,
                               tc_net *net) {
    const tc_net_info *info = tc_net_describe(net);
    const size_t count = (size_t)shape->steps * info->outputs;
    const size_t most = shape->steps * 3 / 4;
    float *scores = check_floats(check, check_filled(check, count, NAN), count);
    TRY(tc_sgd_steps(sgd, course->order, 1, 0, 0, scores));
    TRY(check_compare("held-out scores", scores, info->outputs,
                      (Expected){course->scores, .absolute = TOLERANCE}));
    TRY(tc_sgd_steps(sgd, course->order, most, FIRST_RATE, RATE, scores));
    TRY(tc_sgd_fetch(sgd, net));
    TRY(tc_sgd_steps(sgd, course->order + most, shape->steps - most, FIRST_RATE, RATE,
                     scores + most * info->outputs));
    TRY(tc_sgd_fetch(sgd, net));
    TRY(check_compare("scores", scores, count, (Expected){course->scores, .absolute = TOLERANCE}));
    return check_compare("weights", tc_net_weights(net), info->weight_count,
                         (Expected){course->weights, .absolute = TOLERANCE / 10});
}

static tc_status per_image(Check *check, const void *given) {
    const Shape *shape = given;
    check_describe(check, "%d steps on %d images of %d through %s, block %d", shape->steps,
                   shape->images, shape->pixels, shape->layers, shape->block);
    tc_net *net;
    TRY(tc_net_parse((tc_shape){1, 1, shape->pixels}, shape->layers, random_word(&check->random),
                     &net));
    Course course;
    while (!plan_course(check, shape, net, &course))
        continue;

    const Traits traits = check->device->traits;
    if (shape->largest_buffer)
        check->device->traits.largest_buffer = shape->largest_buffer;
    tc_sgd *sgd;
    tc_status status = tc_sgd_create(check->device, net, &course.examples,
                                     &(tc_sgd_options){CLIP, shape->block}, &sgd);
    check->device->traits = traits;
    if (status == TC_OK)
        status = expect_course(check, shape, &course, sgd, net);
    tc_sgd_destroy(sgd);
    tc_net_destroy(net);
    return status;
}

const Case SGD_CASES[] = {CASE("per-image-descent", per_image, SHAPES, 2), {0}};
