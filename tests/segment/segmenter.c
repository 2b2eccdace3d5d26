#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/random.h"
#include "core/status.h"
#include "ops/store.h"
#include "support/scratch.h"
#include "support/sweep.h"
#include "tercet/filter.h"
#include "tercet/segment.h"

enum {
    MOST_PIXELS = 700 * 500
};

static tc_device *device;
static tc_segmenter *segmenter;
static float values[MOST_PIXELS];
static uint8_t classes[MOST_PIXELS];

static tc_device *open_device(uint64_t memory) {
    tc_device *opened;
    ASSERT_OK(tc_device_open(&(tc_device_options){.id = "simd", .threads = 1, .memory = memory},
                             &opened));
    return opened;
}

static void set_up(void) {
    scratch_enter();
    device = open_device(0);
}

static void tear_down(void) {
    tc_segmenter_destroy(segmenter);
    tc_device_close(device);
    scratch_leave();
}

TestSuite(segmenter, .init = set_up, .fini = tear_down);

/* Diagonal stripes, a class each, under so much noise that one pixel does not tell them apart. */
static tc_image stripes(int width, int height, int class_count, uint64_t seed) {
    Random random;
    random_seed(&random, seed);
    for (int i = 0; i < width * height; i++) {
        classes[i] = (uint8_t)((i % width + i / width + seed) / 13 % class_count);
        values[i] = 0.3F + 0.2F * (float)classes[i] + random_between(&random, -0.25F, 0.25F);
    }
    return (tc_image){width, height, 1, .values = values, .classes = classes};
}

static tc_segment_recipe small_recipe(tc_segment_preset preset) {
    tc_segment_recipe recipe = tc_segment_recipe_of(preset);
    recipe.stages = recipe.levels = 2;
    recipe.fine = recipe.coarse = (tc_ldnn_size){2, 2};
    recipe.copies = preset == TC_PRESET_PAPER ? 1 : 2;
    recipe.epochs = recipe.later_epochs = 1;
    recipe.batch = 32;
    return recipe;
}

static void create(tc_segment_recipe recipe, int class_count) {
    tc_segmenter_destroy(segmenter);
    ASSERT_OK(tc_segmenter_create(&recipe, &(tc_legend){.count = class_count, .values = {0, 1, 2}},
                                  1, &segmenter));
}

static tc_status train(const tc_segment_watcher *watcher) {
    const tc_image image = stripes(60, 50, tc_segmenter_describe(segmenter)->legend.count, 1);
    return tc_segmenter_train(segmenter, device, &image, 1, watcher);
}

static tc_status predict(tc_device *on, tc_image image, uint8_t *found, float *probabilities) {
    tc_segment_runner *runner;
    tc_status status = tc_segment_runner_create(on, segmenter, &runner);
    if (status == TC_OK)
        status = tc_segment_whole(runner, &image, found, probabilities);
    tc_segment_runner_destroy(runner);
    return status;
}

static double accuracy(void) {
    uint8_t found[70 * 41];
    ASSERT_OK(predict(device, stripes(70, 41, tc_segmenter_describe(segmenter)->legend.count, 2),
                      found, NULL));
    double right = 0;
    for (size_t i = 0; i < sizeof found; i++)
        right += found[i] == classes[i];
    return right / sizeof found;
}

Test(segmenter, every_preset_and_method_learns) {
    for (int way = 0; way < 4; way++) {
        tc_segment_recipe recipe = small_recipe(way % 3);
        recipe.uses_shards = way == 3;
        create(recipe, way == TC_PRESET_FAST ? 3 : 2);
        ASSERT_OK(train(NULL));
        cr_assert_gt(accuracy(), 0.85, "way %d: %g", way, accuracy());
    }
}

Test(segmenter, the_papers_preset_has_the_originals_inputs) {
    create(tc_segment_recipe_of(TC_PRESET_PAPER), 2);
    const tc_segmenter_info *info = tc_segmenter_describe(segmenter);
    cr_assert_eq(info->features, 476);
    cr_assert_eq(info->classifiers, 6);
    cr_assert_eq(info->work,
                 200 * (477 + 762) + 576 * (534 / 4. + 591 / 16. + 648 / 64. + 705 / 256.));
}

Test(segmenter, tiles_and_the_disk_change_no_answer_at_any_size) {
    static const int sizes[][2] = {{1, 1}, {2, 37}, {700, 300}};
    static float whole[MOST_PIXELS];
    static float tiled[MOST_PIXELS];
    tc_segment_recipe recipe = small_recipe(TC_PRESET_ACCURATE);
    recipe.levels = 3;
    recipe.sees_place = true;
    create(recipe, 2);
    ASSERT_OK(train(NULL));
    tc_device *small = open_device(12 << 20);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const tc_image image = stripes(sizes[i][0], sizes[i][1], 2, 3);
        ASSERT_OK(predict(device, image, NULL, whole));
        ASSERT_OK(predict(small, image, NULL, tiled));
        cr_assert_arr_eq(whole, tiled, sizeof(float) * image.width * image.height);
        cr_assert(whole[0] >= 0 && whole[0] <= 1);
    }
    setenv("TMPDIR", "absent", 1);
    ASSERT_FAILS(predict(small, stripes(700, 300, 2, 3), NULL, tiled), TC_FILE_FAILED, "absent");
    tc_device_close(small);
}

static tc_status save_and_stop(void *context, const tc_fitting *fitting) {
    (void)context;
    ASSERT_OK(tc_segmenter_save(segmenter, "checkpoint"));
    return fitting->level == 1 ? TC_CANCELLED : TC_OK;
}

Test(segmenter, a_resumed_run_ends_as_an_unbroken_one) {
    tc_segment_recipe recipe = small_recipe(TC_PRESET_FAST);
    create(recipe, 2);
    ASSERT_OK(train(NULL));
    ASSERT_OK(tc_segmenter_save(segmenter, "unbroken"));
    create(recipe, 2);
    cr_assert_eq(train(&(tc_segment_watcher){.fitted = save_and_stop}), TC_CANCELLED);
    ASSERT_FAILS(predict(device, stripes(3, 3, 2, 1), NULL, NULL), TC_BAD_DATA, "after 2 of its 3");

    create(recipe, 2);
    ASSERT_OK(tc_segmenter_resume(segmenter, "checkpoint"));
    const tc_image other = stripes(60, 50, 2, 2);
    ASSERT_FAILS(tc_segmenter_train(segmenter, device, &other, 1, NULL), TC_BAD_DATA, "began with");
    ASSERT_OK(train(NULL));
    ASSERT_OK(tc_segmenter_save(segmenter, "resumed"));
    size_t sizes[2];
    AUTO_FREE char *unbroken = scratch_read("unbroken", &sizes[0]);
    AUTO_FREE char *resumed = scratch_read("resumed", &sizes[1]);
    cr_assert(sizes[0] == sizes[1] && memcmp(unbroken, resumed, sizes[0]) == 0);

    recipe.seed++;
    create(recipe, 2);
    ASSERT_FAILS(tc_segmenter_resume(segmenter, "checkpoint"), TC_BAD_DATA, "other settings");
}

Test(segmenter, a_dim_picture_is_evened_out_and_a_blank_one_is_not) {
    enum {
        PIXELS = 70 * 41
    };
    static float usual[PIXELS];
    static float found[PIXELS];
    create(small_recipe(TC_PRESET_FAST), 2);
    ASSERT_OK(train(NULL));
    const tc_image image = stripes(70, 41, 2, 2);
    for (int i = 0; i < PIXELS; i++)
        values[i] = (values[i] + 0.3F + 0.2F * (float)classes[i]) / 2; /* half the noise */
    ASSERT_OK(predict(device, image, NULL, usual));
    for (int i = 0; i < PIXELS; i++)
        values[i] /= 4096;
    ASSERT_OK(predict(device, image, NULL, found));
    cr_assert_arr_eq(found, usual, sizeof found);

    stripes(70, 41, 1, 2);
    for (int i = 0; i < PIXELS; i++)
        values[i] /= 4096;
    ASSERT_OK(predict(device, image, NULL, found));
    for (int i = 0; i < PIXELS; i++)
        cr_assert_float_eq(found[i], found[0], 0.01);
}

Test(segmenter, training_from_the_disk_gives_the_same_model) {
    static float answers[2][40 * 30];
    tc_segment_recipe recipe = small_recipe(TC_PRESET_FAST);
    recipe.samples = 4096;
    for (int spills = 0; spills < 2; spills++) {
        tc_device *own = open_device(spills ? 8 << 20 : 0);
        const tc_image image = stripes(500, 300, 2, 1);
        create(recipe, 2);
        setenv("TMPDIR", "absent", 1);
        if (spills) {
            ASSERT_FAILS(tc_segmenter_train(segmenter, own, &image, 1, NULL), TC_FILE_FAILED,
                         "absent");
            setenv("TMPDIR", ".", 1);
        }
        ASSERT_OK(tc_segmenter_train(segmenter, own, &image, 1, NULL));
        ASSERT_OK(predict(device, stripes(40, 30, 2, 4), NULL, answers[spills]));
        tc_device_close(own);
    }
    cr_assert_arr_eq(answers[0], answers[1], sizeof *answers);
}

Test(segmenter, bad_pictures_and_classes_are_named) {
    create(small_recipe(TC_PRESET_FAST), 3);
    tc_image image = stripes(30, 30, 2, 1);
    ASSERT_FAILS(tc_segmenter_train(segmenter, device, &image, 1, NULL), TC_BAD_DATA,
                 "no pixel is of class 2");
    image = stripes(30, 30, 3, 1);
    values[40] = NAN;
    ASSERT_FAILS(tc_segmenter_train(segmenter, device, &image, 1, NULL), TC_BAD_DATA, "NaN");
    values[40] = 1e30F;
    ASSERT_FAILS(tc_segmenter_train(segmenter, device, &image, 1, NULL), TC_BAD_DATA,
                 "far outside");
    image.width = image.height = 60000;
    ASSERT_FAILS(tc_segmenter_train(segmenter, device, &image, 1, NULL), TC_TOO_LARGE, "limit");
}

/* Each was made by `train` from its small recipe. */
Test(segmenter, stored_models_keep_their_answers) {
    static const struct {
        const char *path;
        float answers[3];
    } models[] = {{FIXTURES "/accurate-1.model", {0.818825F, 0.188740F, 0.060920F}},
                  {FIXTURES "/fast-1.model", {0.295942F, 0.279556F, 0.015252F}}};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        float found[40 * 30];
        tc_segmenter_destroy(segmenter);
        ASSERT_OK(tc_segmenter_load(models[i].path, &segmenter));
        ASSERT_OK(predict(device, stripes(40, 30, 2, 4), NULL, found));
        for (int k = 0; k < 3; k++) /* along a stripe's edge, where the answers are in doubt */
            cr_assert_float_eq(found[8 + k * 4 * 39], models[i].answers[k], 1e-4);
    }
}

/* ---- Failed allocations ---- */

static void destroy(tc_segmenter **own) {
    tc_segmenter_destroy(*own);
}

static void close_device(tc_device **own) {
    tc_device_close(*own);
}

#define AUTO_DESTROY __attribute__((cleanup(destroy)))

static tc_segment_recipe least_recipe(void) {
    tc_segment_recipe recipe = small_recipe(TC_PRESET_FAST);
    recipe.batch = 1;
    recipe.samples = 16;
    recipe.fine = recipe.coarse = (tc_ldnn_size){1, 1};
    return recipe;
}

/* A device keeps its workspaces, so each run has its own. */
static tc_status on_a_small_device(void *context) {
    tc_status (*const *work)(tc_device *) = context;
    __attribute__((cleanup(close_device))) tc_device *own = NULL;
    TRY(tc_device_open(&(tc_device_options){.id = "simd", .threads = 1, .memory = 4 << 20}, &own));
    return (*work)(own);
}

static tc_status create_and_train(tc_device *on) {
    const tc_segment_recipe recipe = least_recipe();
    const tc_image image = stripes(16, 3, 2, 1);
    AUTO_DESTROY tc_segmenter *own = NULL;
    TRY(tc_segmenter_create(&recipe, &(tc_legend){.count = 2}, 1, &own));
    return tc_segmenter_train(own, on, &image, 1, NULL);
}

static tc_status predict_from_the_disk(tc_device *on) {
    return predict(on, (tc_image){256, 280, 1, .values = values}, NULL, NULL);
}

static tc_status filter_and_resample(tc_device *on) {
    const tc_planes planes = {4, 4, 1};
    const tc_taps taps = {values, 3};
    __attribute__((cleanup(store_release))) Store store = {.device = on};
    const tc_buffer *in = store_floats(&store, 16).buffer;
    tc_buffer *out = (tc_buffer *)store_floats(&store, 16).buffer;
    TRY(store.status);
    TRY(tc_resample(planes, TC_HALVE_BY_MEAN, in, out));
    tc_filter *filter;
    TRY(tc_filter_create(on, planes, taps, taps, &filter));
    const tc_status status = tc_filter_apply(filter, in, out);
    tc_filter_destroy(filter);
    return status;
}

static tc_status save_and_resume(void *context) {
    (void)context;
    const tc_segmenter_info *info = tc_segmenter_describe(segmenter);
    AUTO_DESTROY tc_segmenter *own = NULL;
    TRY(tc_segmenter_save(segmenter, "model"));
    TRY(tc_segmenter_create(&info->recipe, &info->legend, 1, &own));
    return tc_segmenter_resume(own, "model");
}

Test(segmenter, every_failed_allocation_is_reported_and_leaks_nothing) {
    tc_status (*works[])(tc_device *) = {create_and_train, predict_from_the_disk,
                                         filter_and_resample};
    setenv("TMPDIR", ".", 1);
    tc_segment_recipe recipe = least_recipe();
    recipe.stages = 1;
    create(recipe, 2);
    ASSERT_OK(train(NULL));
    for (size_t i = 0; i < COUNT_OF(works); i++)
        SWEEP(.work = on_a_small_device, .context = (void *)&works[i]);
    SWEEP(.work = save_and_resume);
}
