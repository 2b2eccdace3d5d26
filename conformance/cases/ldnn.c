/* LDNNs: at every pixel, in training, and as a whole cascade. */
#include <string.h>

#include "harness/lessons.h"
#include "ops/learning.h"
#include "reference/planes.h"
#include "segment/segmenter.h"

typedef struct MapShape {
    Ldnn net;
    int width, height;
    bool was_dropped;
} MapShape;

static const MapShape MAPS[] = {{{2, 1, 1, 1}, 1, 1, false},
                                {{7, 2, 3, 5}, 33, 4, true},
                                {{33, 1, 8, 8}, 17, 3, false},
                                {{64, 1, 10, 20}, 65, 7, false},
                                {{130, 3, 24, 24}, 31, 5, true}};

typedef struct Reads {
    Planes planes;
    int *offsets;
    double *inputs; /* [pixel][input] */
} Reads;

/* Random shifted reads of a plane, and then a plane of ones. */
static Reads make_reads(Check *check, const MapShape *shape) {
    enum {
        SHIFTS = 5
    };
    const int inputs = shape->net.inputs;
    const int pitch = shape->width + SHIFTS + 32;
    const int stride = pitch * (shape->height + SHIFTS);
    check_describe(check, "%d inputs, %d of %d x %d, on %d x %d", inputs, shape->net.heads,
                   shape->net.groups, shape->net.units, shape->width, shape->height);
    double *values = check_uniform(check, 2 * (size_t)stride, -1, 1);
    for (int i = 0; i < stride; i++)
        values[stride + i] = 1;
    const Reads reads = {{check_input(check, values, 2 * (size_t)stride),
                          shape->width,
                          shape->height,
                          2,
                          {pitch, stride}},
                         ARENA_NEW(&check->arena, int, round_up(inputs, 32)),
                         check_zeros(check, (size_t)shape->width * shape->height * inputs)};
    for (int k = 0; k < inputs; k++) {
        const int shift = (int)random_below(&check->random, SHIFTS * SHIFTS);
        reads.offsets[k] = k == inputs - 1 ? stride : shift / SHIFTS * pitch + shift % SHIFTS;
        for (int i = 0; i < shape->width * shape->height; i++)
            reads.inputs[i * inputs + k] =
                values[i / shape->width * pitch + i % shape->width + reads.offsets[k]];
    }
    return reads;
}

static tc_status map(Check *check, const void *given) {
    const MapShape *shape = given;
    const Ldnn net = shape->net;
    const size_t pixels = (size_t)shape->width * shape->height;
    const Reads reads = make_reads(check, shape);
    const ReferenceLdnn reference = reference_ldnn(&check->arena, net, lesson_weights(check, net));
    double *expected = check_zeros(check, net.heads * pixels);
    for (size_t i = 0; i < pixels; i++) {
        double answers[TC_MOST_MASK_CLASSES];
        reference_ldnn_answer(&reference, reads.inputs + i * net.inputs, shape->was_dropped,
                              answers);
        for (int head = 0; head < net.heads; head++)
            expected[head * pixels + i] = answers[head];
    }
    const Slice output = check_output(check, net.heads * pixels);
    LdnnMap job = {net, shape->was_dropped,
                   .offsets = check_input_words(check, reads.offsets, net.inputs)};
    TRY(check->status);
    __attribute__((cleanup(store_release))) Store store = {.device = check->device};
    TRY(ldnn_map_pack(
        &store, check_floats(check, reference.weights, (size_t)net.inputs * ldnn_unit_count(net)),
        &job));
    ldnn_add_map(&check->sequence, &job, reads.planes,
                 planes_plain(output, shape->width, shape->height, net.heads));
    return check_expect(check, "answers", output, net.heads * pixels,
                        (Expected){expected, .absolute = (net.inputs + 16) * ROUNDING});
}

static tc_status sample(Check *check, const void *given) {
    enum {
        SPOTS = 23,
        POOL_SIZE = SPOTS - 2,
        LEVEL = 1,
        LEFT = 3,
        TOP = 2
    };
    const MapShape *shape = given;
    const int inputs = shape->net.inputs;
    const size_t pitch = ldnn_sample_pitch(check->device, inputs);
    const Reads reads = make_reads(check, shape);
    double *expected = check_filled(check, SPOTS * pitch, NAN);
    Spot spots[SPOTS];
    for (int i = 0; i < SPOTS; i++) {
        const int x = i ? (int)random_below(&check->random, shape->width + 2) - 1 : 0;
        const int y = i ? (int)random_below(&check->random, shape->height + 2) - 1 : 0;
        spots[i] = (Spot){2 * (LEFT + x) + i % 2,
                          2 * (TOP + y) + 1,
                          i * 7 % SPOTS,
                          {0, (unsigned short)(65535 - i)}};
        if (x < 0 || y < 0 || x == shape->width || y == shape->height || spots[i].row >= POOL_SIZE)
            continue;
        double *row = expected + spots[i].row * pitch;
        memcpy(row, reads.inputs + (size_t)(y * shape->width + x) * inputs, inputs * sizeof *row);
        row[inputs] = spots[i].answers[LEVEL];
    }
    const Sampling job = {check_input_words(check, spots, SPOTS * sizeof(Spot) / sizeof(float)),
                          check_input_words(check, reads.offsets, round_up(inputs, 32)),
                          SPOTS,
                          LEVEL,
                          LEFT,
                          TOP};
    const Pool pool = {check_output(check, SPOTS * pitch), POOL_SIZE, inputs};
    ldnn_add_sampling(&check->sequence, job, reads.planes, pool);
    return check_expect(check, "pool", pool.slice, SPOTS * pitch, (Expected){.values = expected});
}

static const LdnnLesson LESSONS[] = {
    {{2, 1, 1, 1}, {0, 0}, 1, .momentum = 0.5F},
    {{9, 2, 3, 5}, {1, 1}, 11, .momentum = 0.5F},
    {{7, 2, 3, 4}, {0, 1}, 27, .momentum = 0.5F, .shards = 2, .shard_rate = 0.05F},
    {{31, 1, 33, 2},
     {0, 0},
     19,
     .momentum = 0.5F,
     .shards = 1,
     .shard_rate = 0.05F,
     .shuns_local_memory = true},
    {{32, 3, 8, 8}, {0, 0}, 67, .momentum = 0.9F},
    {{477, 1, 10, 20}, {1, 0}, 100, .momentum = 0.5F},
    {{534, 1, 24, 24}, {1, 1}, 41, .momentum = 0.5F, .shards = 3, .shard_rate = 0.01F}};

/* A second step with no gradient shows the momentum. */
static tc_status expect_descent(Check *check, const Rehearsal *rehearsal, float rate) {
    const LdnnTrainer *trainer = &rehearsal->trainer;
    const size_t floats = (size_t)trainer->lesson.net.inputs * trainer->unit_pitch;
    float *gradient;
    float *weights;
    TRY(check_read(check, trainer->gradient, floats, &gradient));
    TRY(check_read(check, trainer->weights, floats, &weights));
    double *expected = check_zeros(check, floats);
    for (size_t i = 0; i < floats; i++)
        expected[i] = weights[i] - (double)rate * trainer->lesson.momentum * gradient[i];
    const Descent descent = {.floats = floats,
                             .momentum = trainer->lesson.momentum,
                             .gradient = check_input(check, check_zeros(check, floats), floats),
                             .momenta = trainer->momenta};
    learning_add_descent(&check->sequence, rehearsal->step, &descent, trainer->weights);
    return check_expect(check, "weights", trainer->weights, floats,
                        (Expected){expected, .absolute = 16 * ROUNDING});
}

static tc_status step(Check *check, const void *given) {
    const LdnnLesson *lesson = given;
    const float rate = 0.125F;
    check_describe(check, "%d inputs, %d of %d x %d, batch %d in %d shards", lesson->net.inputs,
                   lesson->net.heads, lesson->net.groups, lesson->net.units, lesson->batch,
                   lesson->shards);
    Rehearsal rehearsal;
    tc_status status = lesson_rehearse(check, lesson, rate, &rehearsal);
    if (status == TC_OK)
        status = expect_descent(check, &rehearsal, rate);
    store_release(&rehearsal.store);
    return status;
}

/* ---- The paper's model, with random weights ---- */

enum {
    LEVELS = 3,
    CONTEXT_RADIUS = 7
};

static Field classify(Check *check, const Classifier *classifier, Field picture,
                      const double *features, const Field *maps, int count) {
    const Ldnn net = classifier->net;
    const ReferenceLdnn reference = reference_ldnn(&check->arena, net, lesson_weights(check, net));
    for (size_t i = 0; i < classifier_weight_count(classifier); i++)
        classifier->weights[i] = (float)reference.weights[i];
    const Field answers = {check_zeros(check, (size_t)picture.width * picture.height),
                           picture.width, picture.height};
    double *inputs = check_zeros(check, net.inputs);
    for (int i = 0; i < picture.width * picture.height; i++) {
        memcpy(inputs, features + (size_t)i * REFERENCE_FEATURES,
               REFERENCE_FEATURES * sizeof *inputs);
        double *next = inputs + REFERENCE_FEATURES;
        for (int m = 0; m < count; m++)
            next =
                reference_star(maps[m], CONTEXT_RADIUS, i % picture.width, i / picture.width, next);
        *next = 1;
        reference_ldnn_answer(&reference, inputs, classifier->level > 0, &answers.values[i]);
    }
    return answers;
}

static double *features_of(Check *check, Field picture, double brightest) {
    double *features =
        check_zeros(check, (size_t)picture.width * picture.height * REFERENCE_FEATURES);
    for (int i = 0; i < picture.width * picture.height; i++)
        reference_features(picture, brightest, i % picture.width, i / picture.width,
                           features + (size_t)i * REFERENCE_FEATURES);
    return features;
}

/* Gives the segmenter its weights, and returns what it should answer. */
static Field cascade(Check *check, tc_segmenter *segmenter, Field picture) {
    double brightest = 0;
    for (int i = 0; i < picture.width * picture.height; i++)
        brightest = fmax(brightest, picture.values[i]);
    const double *features = features_of(check, picture, brightest);
    Field halved[LEVELS];
    Field enlarged[LEVELS];
    Field small = picture;
    for (int level = 0; level < LEVELS; level++) {
        halved[level] =
            classify(check, &segmenter->classifiers[level], small,
                     level ? features_of(check, small, brightest) : features, halved, level);
        enlarged[level] =
            reference_doubled(&check->arena, halved[level], level, picture.width, picture.height);
        small = reference_halved(&check->arena, small, false);
        for (int m = 0; m <= level; m++)
            halved[m] = reference_halved(&check->arena, halved[m], true);
    }
    segmenter->info.fitted = LEVELS + 1;
    return classify(check, &segmenter->classifiers[LEVELS], picture, features, enlarged, LEVELS);
}

static tc_status run_cascade(Check *check, tc_segmenter *segmenter, Field picture) {
    const size_t pixels = (size_t)picture.width * picture.height;
    const Field expected = cascade(check, segmenter, picture);
    const tc_image image = {picture.width, picture.height, 1,
                            .values = check_floats(check, picture.values, pixels)};
    float *found = ARENA_NEW(&check->arena, float, pixels);
    /* So little room makes for the smallest tiles. */
    uint64_t *memory = &check->device->traits.memory;
    const uint64_t all = *memory;
    *memory = check->device->bytes_held + (64 << 20);
    tc_segment_runner *runner;
    tc_status status = tc_segment_runner_create(check->device, segmenter, &runner);
    if (status == TC_OK)
        status = tc_segment_whole(runner, &image, NULL, found);
    tc_segment_runner_destroy(runner);
    *memory = all;
    TRY(status);
    return check_compare("probabilities", found, pixels,
                         (Expected){expected.values, .absolute = 1e-5});
}

static tc_status paper_model(Check *check, const void *given) {
    const int *size = given;
    check_describe(check, "%d x %d", size[0], size[1]);
    tc_segment_recipe recipe = tc_segment_recipe_of(TC_PRESET_PAPER);
    recipe.levels = LEVELS;
    recipe.fine = recipe.coarse = (tc_ldnn_size){2, 3};
    tc_segmenter *segmenter;
    TRY(tc_segmenter_create(&recipe, &(tc_legend){.count = 2}, 1, &segmenter));
    const Field picture = {check_uniform(check, (size_t)size[0] * size[1], 0, 0.8F), size[0],
                           size[1]};
    const tc_status status = run_cascade(check, segmenter, picture);
    tc_segmenter_destroy(segmenter);
    return status;
}

static const int SIZES[][2] = {{35, 3}, {2, 35}};

const Case LDNN_CASES[] = {CASE("ldnn-map", map, MAPS, 2),
                           CASE("ldnn-sample", sample, MAPS, 3),
                           WHOLE_CASE("ldnn-step", step, LESSONS, 4),
                           WHOLE_CASE("paper-segmenter", paper_model, SIZES, 0),
                           {0}};
