/* Work on pictures in files. Each has a black pixel, and one whose brightness is its class. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <sys/stat.h>

#include "support/scratch.h"
#include "support/sweep.h"
#include "tercet/dataset.h"
#include "tercet/plot.h"

static tc_device *device;
static tc_dataset *dataset;
static tc_classifier *classifier;
static char heard[256];

static void hear(void *context, const char *line) {
    (void)context;
    snprintf(heard, sizeof heard, "%s", line);
}

static tc_reading reading = {.threads = 1, .watcher = {.listener = {hear, NULL}}};

static void set_up(void) {
    static const char *const classes[] = {"dark", "light"};
    static const char *const paths[] = {"dark/a1.png", "light/b1.png", "dark/a2.png",
                                        "light/b2.png"};
    scratch_enter();
    for (int i = 0; i < 4; i++) {
        mkdir(classes[i % 2], 0777);
        ASSERT_OK(tc_picture_write(paths[i], &(tc_canvas){.width = 2, .height = 1},
                                   (uint8_t[]){0, (uint8_t)(i % 2 * 200 + i)}));
    }
    ASSERT_OK(tc_device_open(&(tc_device_options){.id = "simd", .threads = 1}, &device));
    ASSERT_OK(tc_dataset_open(".", &(tc_dataset_options){.group_pattern = "\\d"}, &dataset));
    ASSERT_OK(tc_classifier_create(&(tc_design){.input = {1, 2, 1}, .layers = "dense 1"}, classes,
                                   2, 1, &classifier));
    memcpy(tc_net_weights(tc_classifier_describe(classifier)->net), (float[]){0, 1, -0.5F},
           3 * sizeof(float));
}

static void tear_down(void) {
    tc_classifier_destroy(classifier);
    tc_dataset_destroy(dataset);
    tc_device_close(device);
    scratch_leave();
}

TestSuite(pictures, .init = set_up, .fini = tear_down);

static tc_status quantize(void *files) {
    tc_quantization *quantization;
    TRY(tc_quantize(classifier, device, files, &reading, &quantization));
    tc_quantization_destroy(quantization);
    return TC_OK;
}

/* Beside a huge weight for the black pixel, the one that matters rounds to 0. */
Test(pictures, quantising_warns_of_what_it_loses) {
    ASSERT_OK(quantize(dataset->files));
    cr_assert_str_empty(heard);
    *tc_net_weights(tc_classifier_describe(classifier)->net) = 1000;
    ASSERT_OK(quantize(dataset->files));
    ASSERT_CONTAINS(heard, "int8 loses 50.0 points");
    ASSERT_OK(quantize(&(tc_files){.paths = dataset->files->paths, .count = 4}));
    ASSERT_CONTAINS(heard, "int8 changes 50.0 % of the labels");
}

static tc_status open_and_load(void *options) {
    tc_dataset *opened;
    tc_training_set *set = NULL;
    TRY(tc_dataset_open(".", options, &opened));
    tc_status status = tc_dataset_has_ct(opened, &(bool){false});
    if (status == TC_OK)
        status = tc_training_set_load(opened, classifier, &reading, &set);
    tc_training_set_destroy(set);
    tc_dataset_destroy(opened);
    return status;
}

static tc_status evaluate_and_plot(void *predictor) {
    tc_epoch epoch = {1, 1, 1, 1};
    TRY(tc_plot_learning(&(tc_history){&epoch, .epoch_count = 1}, "learning.svg"));
    TRY(tc_plot_heat(classifier, "dark/a1.png", (float[]){0, 1}, "heat.png"));
    tc_evaluation *evaluation;
    TRY(tc_evaluate(predictor, dataset, &reading, &evaluation));
    const tc_status status =
        tc_plot_roc(evaluation->report, tc_classifier_describe(classifier)->classes, -1, "roc.svg");
    tc_evaluation_destroy(evaluation);
    return status;
}

Test(pictures, any_allocation_may_fail) {
    SWEEP(.work = open_and_load, .context = &(tc_dataset_options){.group_pattern = "\\d"});
    scratch_write("labels.csv", "file,label,patient\na1,dark,p\nb1,light,p\nb2,light,q\n");
    SWEEP(.work = open_and_load,
          .context = &(tc_dataset_options){.table = "labels.csv", .group_column = "patient"});
    SWEEP(.work = quantize, .context = dataset->files);
    tc_predictor *predictor;
    ASSERT_OK(tc_predictor_create(device, classifier, 4, &predictor));
    SWEEP(.work = evaluate_and_plot, .context = predictor);
    tc_predictor_destroy(predictor);
    cr_assert_eq(reading.unreadable, 0);
}
