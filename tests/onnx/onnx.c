/* The three files are untrained nets of bench/onnx_check.py as their exporters wrote them, less the
 * stack traces in dynamo's. The answers are ONNX Runtime's. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <unistd.h>

#include "core/fault.h"
#include "core/memory.h"
#include "core/random.h"
#include "support/scratch.h"
#include "support/sweep.h"
#include "tercet/onnx.h"

enum {
    MOST_VALUES = 20 * 24 * 3,
    MOST_CLASSES = 4
};

static void tear_down(void) {
    scratch_leave();
    cr_assert_eq(fault_live_resources(), 0);
}

TestSuite(onnx, .init = scratch_enter, .fini = tear_down);

/* Also destroys the classifier. */
static void predict_pattern(tc_classifier *classifier, double *probabilities) {
    float image[MOST_VALUES];
    for (int i = 0; i < MOST_VALUES; i++)
        image[i] = (float)(i * 7 % 251) / 250;
    tc_device *device;
    tc_predictor *predictor;
    int label;
    ASSERT_OK(tc_device_open(&(tc_device_options){.id = "simd", .threads = 1}, &device));
    ASSERT_OK(tc_predictor_create(device, classifier, 1, &predictor));
    ASSERT_OK(tc_predictor_run(predictor, image, 1, probabilities, &label));
    tc_predictor_destroy(predictor);
    tc_device_close(device);
    tc_classifier_destroy(classifier);
}

static void assert_answers(const char *path, const tc_onnx_options *options,
                           const double *expected) {
    tc_classifier *classifier;
    ASSERT_OK(tc_onnx_import(path, options, &classifier));
    double found[MOST_CLASSES] = {0};
    predict_pattern(classifier, found);
    for (int i = 0; i < MOST_CLASSES; i++)
        cr_assert_float_eq(found[i], expected[i], 1e-5, "%s gives %g", path, found[i]);
}

static void write_bytes(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

/* Copies a file to "changed.onnx", with one word replaced throughout by another as long. */
static void copy_changed(const char *path, const char *word, const char *other) {
    size_t size;
    AUTO_FREE char *bytes = scratch_read(path, &size);
    for (char *place; (place = memmem(bytes, size, word, strlen(word)));)
        for (size_t i = 0; word[i]; i++)
            place[i] = other[i];
    write_bytes("changed.onnx", bytes, size);
}

Test(onnx, reads_what_pytorch_and_keras_export) {
    assert_answers(FIXTURES "/keras.onnx", NULL, (double[MOST_CLASSES]){0.310954, 0.689046});
    assert_answers(FIXTURES "/torchscript.onnx", NULL,
                   (double[]){0.182910, 0.342936, 0.265227, 0.208926});
    const tc_onnx_options options = {.white = 255, .mean = {104, 117, 123}, .is_bgr = true};
    assert_answers(FIXTURES "/dynamo.onnx", &options,
                   (double[MOST_CLASSES]){0.173459, 0.069608, 0.756933});
}

Test(onnx, a_classifier_comes_back_with_its_answers_names_and_window) {
    static const char *const classes[] = {"mass", "normal", "other"};
    for (int count = 2; count <= 3; count++) {
        const tc_design design = {
            .input = {20, 24, 3},
            .layers = "conv 5 pad=1 stride=2, batchnorm, hardtanh, avgpool 2, conv 4, relu, "
                      "maxpool 2 stride=1, dense 6, tanh, conv 3 pad=1, dropout 0.5",
            .standardisation = count == 2 ? TC_BY_PICTURE : TC_BY_TRAINING_SET,
            .window = {40, 400}};
        tc_classifier *classifier;
        ASSERT_OK(tc_classifier_create(&design, classes, count, 1, &classifier));
        ASSERT_OK(tc_onnx_export(classifier, "ours.onnx"));
        double expected[MOST_CLASSES] = {0};
        predict_pattern(classifier, expected);
        assert_answers("ours.onnx", NULL, expected);
        ASSERT_OK(tc_onnx_import("ours.onnx", NULL, &classifier));
        cr_assert_str_eq(tc_classifier_describe(classifier)->classes[1], "normal");
        cr_assert_eq(tc_classifier_describe(classifier)->window.width, 400);
        tc_classifier_destroy(classifier);
    }
}

static tc_status export_and_import(void *classifier) {
    TRY(tc_onnx_export(classifier, "ours.onnx"));
    const tc_onnx_options options = {.classes = (const char *[]){"a", "b", "c"}, .class_count = 3};
    tc_classifier *back;
    TRY(tc_onnx_import("ours.onnx", &options, &back));
    const tc_classifier_info *info = tc_classifier_describe(back);
    cr_assert(info->positive == 2 && info->thresholds);
    cr_assert_arr_eq(info->thresholds, tc_classifier_describe(classifier)->thresholds,
                     3 * sizeof *info->thresholds);
    tc_classifier_destroy(back);
    return TC_OK;
}

Test(onnx, thresholds_outlast_new_names_for_the_classes_and_any_failed_allocation) {
    tc_classifier *classifier;
    ASSERT_OK(tc_classifier_load(FIXTURES "/../classify/bars-mlp-1.model", &classifier));
    SWEEP(.work = export_and_import, .context = classifier);
    tc_classifier_destroy(classifier);
}

static tc_status import(void *path) {
    tc_classifier *classifier;
    TRY(tc_onnx_import(path, NULL, &classifier));
    tc_classifier_destroy(classifier);
    return TC_OK;
}

Test(onnx, any_allocation_may_fail_with_weights_beside_the_graph) {
    SWEEP(.work = import, .context = FIXTURES "/dynamo.onnx");
}

Test(onnx, refusals_name_the_cause) {
    tc_classifier *classifier;
    copy_changed(FIXTURES "/keras.onnx", "Tanh", "Selu");
    ASSERT_FAILS(tc_onnx_import("changed.onnx", NULL, &classifier), TC_BAD_DATA, "operator Selu");
    const tc_onnx_options three = {.classes = (const char *[]){"a", "b", "c"}, .class_count = 3};
    ASSERT_FAILS(tc_onnx_import(FIXTURES "/keras.onnx", &three, &classifier), TC_BAD_DATA,
                 "2 classes, and 3 are named");
    scratch_write("text.onnx", "Not Found");
    ASSERT_FAILS(tc_onnx_import("text.onnx", NULL, &classifier), TC_BAD_DATA, "not an ONNX file");
}

Test(onnx, weights_are_sought_only_beside_the_model) {
    tc_classifier *classifier;
    copy_changed(FIXTURES "/dynamo.onnx", "dynamo.onnx", "sub/../else");
    ASSERT_FAILS(tc_onnx_import("changed.onnx", NULL, &classifier), TC_BAD_DATA, "only beside");
    copy_changed(FIXTURES "/dynamo.onnx", "dynamo.onnx", "linked.onnx");
    cr_assert_eq(symlink(FIXTURES "/dynamo.onnx.data", "linked.onnx.data"), 0);
    ASSERT_FAILS(tc_onnx_import("changed.onnx", NULL, &classifier), TC_BAD_DATA, "not a regular");
}

Test(onnx, the_file_of_weights_cannot_be_the_output) {
    tc_classifier *refused;
    const tc_onnx_options options = {.output = FIXTURES "/dynamo.onnx.data"};
    ASSERT_FAILS(tc_onnx_import(FIXTURES "/dynamo.onnx", &options, &refused), TC_BAD_DATA,
                 "will not be overwritten");
}

Test(onnx, a_damaged_file_is_read_or_refused_without_harm) {
    size_t size;
    AUTO_FREE char *bytes = scratch_read(FIXTURES "/keras.onnx", &size);
    Random random;
    random_seed(&random, 1);
    int refused = 0;
    for (int trial = 0; trial < 500; trial++) {
        char *place = bytes + random_word(&random) % size;
        const char sound = *place;
        *place = (char)random_word(&random);
        write_bytes("damaged.onnx", bytes, size);
        *place = sound;
        tc_classifier *classifier;
        refused += tc_onnx_import("damaged.onnx", NULL, &classifier) != TC_OK;
        tc_classifier_destroy(classifier);
    }
    cr_assert_gt(refused, 100);
}
