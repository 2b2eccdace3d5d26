/* Every public call of detect.h, patches.h and cluster.h, with each of its steps failed. */
#include <sys/stat.h>

#include "core/memory.h"
#include "discs.h"
#include "support/sweep.h"
#include "tercet/patches.h"

enum {
    FEW = 6
};

static const char *const classes[] = {"disc", "other"};
static const char *const paths[] = {"other/0.png", "disc/1.png", "other/2.png", "disc/3.png"};
static tc_finder *finder;

static void set_up(void) {
    discs_set_up();
    discs.set.patches.count = FEW;
    ASSERT_OK(tc_finder_load(FIXTURES "/discs-1.model", &finder));
    cr_assert(mkdir("disc", 0700) == 0 && mkdir("other", 0700) == 0);
    const tc_canvas canvas = {.pixel = TC_PIXEL_GREY8, .width = SIDE, .height = SIDE};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        ASSERT_OK(tc_picture_write(paths[i], &canvas, discs.pixels[i]));
}

static void tear_down(void) {
    tc_finder_destroy(finder);
    discs_tear_down();
}

TestSuite(faults, .init = set_up, .fini = tear_down);

static tc_status evolve(void *context) {
    (void)context;
    tc_finder *fresh;
    const tc_finder_design design = {.sets = 1, .detectors = 1, .side = SIDE, .map_side = 2};
    TRY(tc_finder_create(&design, classes, 2, &fresh));
    const tc_status status = tc_finder_evolve(
        fresh, device, &discs.set, &(tc_evolution){.generations = 1, .brood = 8, .copies = 1});
    tc_finder_destroy(fresh);
    return status;
}

Test(faults, in_evolution) {
    SWEEP(.work = evolve);
}

static tc_status save_and_resume(void *context) {
    (void)context;
    TRY(tc_finder_save(finder, "model"));
    return tc_finder_resume(finder, "model");
}

Test(faults, in_storage) {
    SWEEP(.work = save_and_resume);
}

static tc_status ignore(void *context, const tc_prediction *prediction) {
    (void)context, (void)prediction;
    return TC_OK;
}

static tc_status predict_files(void *context) {
    (void)context;
    return tc_finder_predict_files(finder, device, paths, 1, &(tc_reading){0}, ignore, NULL);
}

static tc_status evaluate(void *dataset) {
    tc_patch_set *set;
    tc_report *report;
    TRY(tc_patch_set_load(dataset, finder, &(tc_reading){0}, &set));
    const tc_status status = tc_finder_evaluate(finder, device, set, &report);
    tc_report_destroy(report);
    tc_patch_set_destroy(set);
    return status;
}

Test(faults, in_predicting) {
    SWEEP(.work = predict_files);
    tc_dataset *dataset;
    ASSERT_OK(tc_dataset_open(".", &(tc_dataset_options){0}, &dataset));
    SWEEP(.work = evaluate, .context = dataset);
    tc_dataset_destroy(dataset);
}

static tc_status plot(void *context, const tc_scanned *scanned) {
    (void)context;
    TRY(tc_plot_scan_heat(scanned, "heat.png"));
    return tc_plot_scan_overlay(scanned, "overlay.png");
}

static tc_status scan(void *context) {
    (void)context;
    __attribute__((cleanup(tc_regions_clear))) tc_regions regions = {0};
    tc_picture *picture;
    TRY(tc_picture_open(paths[1], NULL, &picture));
    tc_status status =
        tc_scan_picture(finder, device, picture, &(tc_scan_options){0.01, plot, NULL}, &regions);
    if (status == TC_OK)
        status = tc_mask_regions(picture, &regions);
    tc_picture_close(picture);
    return status;
}

Test(faults, in_scanning) {
    SWEEP(.work = scan);
}

static tc_status unite_names(void *context) {
    (void)context;
    __attribute__((cleanup(tc_names_clear))) tc_names all = {0};
    return tc_cluster_unite_names(NULL, classes, 2, &all);
}

Test(faults, in_uniting_names) {
    SWEEP(.work = unite_names);
}
