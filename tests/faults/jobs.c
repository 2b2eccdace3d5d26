#include "jobs.h"

#include "core/hash.h"
#include "core/random.h"
#include "core/status.h"
#include "tercet/detect.h"
#include "tercet/segment.h"
#include "tercet/som.h"

enum {
    SIDE = 16,
    PIXELS = SIDE * SIDE,
    COUNT = 8
};

static const char *const CLASSES[] = {"dark", "light"};

/* Noise, which is brighter in every other picture. */
typedef struct Lesson {
    float values[COUNT * PIXELS];
    uint8_t bytes[COUNT * PIXELS], classes[COUNT * PIXELS];
    int labels[COUNT];
} Lesson;

static void draw(Lesson *lesson) {
    Random random;
    random_seed(&random, 1);
    for (int i = 0; i < COUNT * PIXELS; i++) {
        lesson->labels[i / PIXELS] = lesson->classes[i] = (uint8_t)(i / PIXELS % 2);
        lesson->values[i] = random_between(&random, 0, 0.5F) + 0.4F * (float)lesson->classes[i];
        lesson->bytes[i] = (uint8_t)(255 * lesson->values[i]);
    }
}

static tc_status predict(tc_device *device, const tc_classifier *classifier, const float *images,
                         uint64_t *digest) {
    double probabilities[COUNT * 2] = {0};
    tc_predictor *predictor;
    TRY(tc_predictor_create(device, classifier, COUNT / 2, &predictor));
    const tc_status status =
        tc_predictor_run(predictor, images, COUNT, probabilities, (int[COUNT]){0});
    tc_predictor_destroy(predictor);
    *digest = hash_bytes(*digest, probabilities, sizeof probabilities);
    return status;
}

static tc_status run_classifier(tc_device *device, uint64_t *digest) {
    const tc_design design = {.input = {SIDE, SIDE, 1}, .layers = "conv 2, relu, maxpool 2"};
    const tc_training training = {.epochs = 1, .rate = 0.01F, .steps = {.batch = COUNT / 2}};
    Lesson lesson;
    draw(&lesson);
    tc_classifier *classifier;
    tc_classifier *narrow = NULL;
    *digest = 0;
    TRY(tc_classifier_create(&design, CLASSES, 2, 1, &classifier));
    tc_status status = tc_classifier_train(
        classifier, device, &(tc_training_set){lesson.values, lesson.labels, .count = COUNT},
        &training, NULL, NULL);
    draw(&lesson);
    if (status == TC_OK)
        status = predict(device, classifier, lesson.values, digest);
    if (status == TC_OK)
        status = tc_classifier_quantize(classifier, device, lesson.values, COUNT, &narrow);
    if (status == TC_OK)
        status = predict(device, narrow, lesson.values, digest);
    tc_classifier_destroy(narrow);
    tc_classifier_destroy(classifier);
    return status;
}

static tc_status run_finder(tc_device *device, uint64_t *digest) {
    Lesson lesson;
    draw(&lesson);
    const tc_patch_set set = {{lesson.bytes, COUNT, SIDE}, .labels = lesson.labels};
    float heat[COUNT * PIXELS] = {0};
    tc_finder *finder;
    TRY(tc_finder_create(
        &(tc_finder_design){.detectors = 2, .sets = 1, .side = SIDE, .map_side = 2}, CLASSES, 2,
        &finder));
    tc_status status = tc_finder_evolve(finder, device, &set,
                                        &(tc_evolution){.generations = 1, .brood = 8, .copies = 1});
    if (status == TC_OK)
        status = tc_finder_set_positive(finder, CLASSES[1]);
    if (status == TC_OK)
        status = tc_finder_scan(finder, device, &(tc_slice){lesson.bytes, SIDE, 2 * SIDE}, heat);
    tc_finder_destroy(finder);
    *digest = hash_bytes(0, heat, sizeof heat);
    return status;
}

static tc_status run_segmenter(tc_device *device, uint64_t *digest) {
    Lesson lesson;
    draw(&lesson);
    const tc_image image = {SIDE, 2 * SIDE, 1, lesson.values, .classes = lesson.classes};
    tc_segment_recipe recipe = tc_segment_recipe_of(TC_PRESET_FAST);
    recipe.stages = recipe.epochs = recipe.later_epochs = recipe.copies = 1;
    recipe.levels = 2;
    recipe.batch = 32;
    recipe.samples = 64;
    recipe.fine = recipe.coarse = (tc_ldnn_size){2, 2};
    float probabilities[COUNT * PIXELS] = {0};
    tc_segmenter *segmenter;
    tc_segment_runner *runner = NULL;
    TRY(tc_segmenter_create(&recipe, &(tc_legend){.count = 2, .values = {0, 1}}, 1, &segmenter));
    tc_status status = tc_segmenter_train(segmenter, device, &image, 1, NULL);
    if (status == TC_OK)
        status = tc_segment_runner_create(device, segmenter, &runner);
    if (status == TC_OK)
        status = tc_segment_whole(runner, &image, NULL, probabilities);
    tc_segment_runner_destroy(runner);
    tc_segmenter_destroy(segmenter);
    *digest = hash_bytes(0, probabilities, sizeof probabilities);
    return status;
}

static tc_status run_map(tc_device *device, uint64_t *digest) {
    Lesson lesson;
    draw(&lesson);
    const tc_rows rows = {.count = PIXELS, .columns = COUNT, .values = lesson.values};
    float distances[PIXELS] = {0};
    tc_som *som;
    TRY(tc_som_create(&(tc_som_design){.lattice = {.width = 4, .height = 3}, .epochs = 2},
                      &(tc_features){.columns = COUNT}, &rows, &som));
    tc_status status = tc_som_train(som, device, &rows, NULL);
    if (status == TC_OK)
        status = tc_som_map(som, device, &rows, (int[PIXELS]){0}, distances, &(tc_som_errors){0});
    tc_som_destroy(som);
    *digest = hash_bytes(0, distances, sizeof distances);
    return status;
}

const Job JOBS[] = {{"classifier", run_classifier},
                    {"finder", run_finder},
                    {"segmenter", run_segmenter},
                    {"map", run_map},
                    {0}};
