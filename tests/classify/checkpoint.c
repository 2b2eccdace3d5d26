#include <math.h>
#include <unistd.h>

#include "bars.h"
#include "core/memory.h"

TestSuite(checkpoint, .init = bars_set_up, .fini = bars_tear_down);

/* With every kind of state: moments, running statistics, dropout and augmentation. */
static tc_recipe rich_recipe(void) {
    tc_recipe recipe = bars_recipe();
    recipe.design.layers = "conv 5, batchnorm, relu, maxpool 2, dense 7, relu, dropout 0.2";
    recipe.training.steps.augmentation = (tc_augmentation){.rotation = 10, .mirror = true};
    recipe.training.sensitivity = 0.9;
    return recipe;
}

/* One process's part in a run. */
typedef struct Sitting {
    const char *from, *to; /* the checkpoint, if any, and the model or the next checkpoint */
    int steps;             /* after which it stops, unless 0 */
    tc_epoch curve[64];
    int best;
} Sitting;

static bool count_down(void *context, double done, const tc_history *history) {
    (void)done;
    (void)history;
    Sitting *sitting = context;
    return --sitting->steps != 0;
}

static tc_status take_run(tc_training_run *run, const tc_classifier *classifier, Sitting *sitting) {
    tc_status status = tc_training_resume(run, sitting->from);
    if (status == TC_OK)
        status = tc_training_finish(run);
    const tc_history *history = tc_training_history(run);
    memcpy(sitting->curve, history->epochs, history->epoch_count * sizeof(tc_epoch));
    sitting->best = history->best;
    if (status == TC_CANCELLED)
        return tc_training_save(run, sitting->to);
    return status == TC_OK ? tc_classifier_save(classifier, sitting->to) : status;
}

static tc_status sit(const tc_recipe *recipe, const tc_training_set *set, Sitting *sitting) {
    tc_training_set copy = *set;
    float *images = copy.images = malloc(set->count * PIXELS * sizeof(float));
    cr_assert(images);
    memcpy(images, set->images, set->count * PIXELS * sizeof(float));
    tc_classifier *classifier;
    tc_training_run *run = NULL;
    tc_status status = tc_classifier_create(&recipe->design, bar_names, 3, 1, &classifier);
    if (status == TC_OK)
        status = tc_training_begin(classifier, device, &copy, &recipe->training,
                                   &(tc_watcher){.progress = count_down, sitting}, &run);
    if (status == TC_OK)
        status = take_run(run, classifier, sitting);
    tc_training_run_destroy(run);
    tc_classifier_destroy(classifier);
    free(images);
    return status;
}

/* Gives the best epoch. */
static int check_broken_run(const tc_recipe *recipe, const tc_training_set *set, int steps) {
    Sitting whole = {.to = "whole"};
    ASSERT_OK(sit(recipe, set, &whole));
    Sitting part;
    int sittings = 0;
    do {
        part = (Sitting){.from = sittings++ ? "part" : NULL, .to = "part", .steps = steps};
        ASSERT_OK(sit(recipe, set, &part));
    } while (part.curve[recipe->training.epochs - 1].loss == 0);
    cr_assert_gt(sittings, 2);
    size_t size;
    AUTO_FREE char *expected = scratch_read("whole", &size);
    AUTO_FREE char *resumed = scratch_read("part", NULL);
    cr_assert_arr_eq(resumed, expected, size);
    cr_assert_arr_eq(part.curve, whole.curve, sizeof whole.curve);
    return whole.best;
}

/* With no contrast the net overfits, so the best epoch has to last through checkpoints. */
Test(checkpoint, a_run_in_batches_ends_with_the_same_bytes_wherever_it_is_broken) {
    tc_recipe recipe = rich_recipe();
    bars_draw(&bars, 3, 0.1F, 1);
    check_broken_run(&recipe, &bars.set, 5);
    recipe.training.steps.optimizer = TC_SGD;
    check_broken_run(&recipe, &bars.set, 6);
    recipe = bars_recipe();
    recipe.training.epochs = 30;
    bars_draw(&bars, 3, 0, 1);
    cr_assert_lt(check_broken_run(&recipe, &bars.set, 31), 20);
}

Test(checkpoint, so_does_a_run_per_image_in_one_block_or_in_many) {
    tc_recipe recipe = bars_recipe_for(true);
    recipe.design.layers = "dense 13, hardtanh, dense 5, hardtanh";
    bars_draw(&bars, 3, 0.1F, 1);
    check_broken_run(&recipe, &bars.set, 3);

    enum {
        COPIES = 48
    };
    static float images[COPIES][COUNT][PIXELS];
    static int labels[COPIES][COUNT];
    for (int i = 0; i < COPIES; i++) {
        bars_draw(&bars, 3, 0.1F, i);
        memcpy(images[i], bars.images, sizeof images[i]);
        memcpy(labels[i], bars.labels, sizeof labels[i]);
    }
    recipe.training.epochs = 2;
    check_broken_run(&recipe, &(tc_training_set){images[0][0], labels[0], .count = COPIES * COUNT},
                     1);
}

Test(checkpoint, is_refused_for_other_settings_or_data) {
    const tc_recipe usual = rich_recipe();
    bars_draw(&bars, 3, 0.1F, 1);
    ASSERT_OK(sit(&usual, &bars.set, &(Sitting){.to = "saved", .steps = 9}));
    Sitting next = {.from = "saved", .to = "model"};
    tc_recipe others[] = {usual, usual, usual, usual, usual, usual, usual};
    others[0].training.epochs++;
    others[1].training.rate *= 2;
    others[2].training.steps.seed++;
    others[3].training.steps.batch++;
    others[4].training.steps.augmentation.mirror = false;
    others[5].design.activation = "tanh";
    others[6].training.steps.class_weights = (const float[]){1, 2, 3};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        ASSERT_FAILS(sit(&others[i], &bars.set, &next), TC_BAD_DATA, "classes or settings");
    bars.labels[5] = 0;
    ASSERT_FAILS(sit(&usual, &bars.set, &next), TC_BAD_DATA, "other pictures");
    bars_draw(&bars, 3, 0.1F, 1);
    bars.images[77][3] += 0.01F;
    ASSERT_FAILS(sit(&usual, &bars.set, &next), TC_BAD_DATA, "saved: training cannot go on");
    next.from = FIXTURES "/bars-1.model";
    ASSERT_FAILS(sit(&usual, &bars.set, &next), TC_BAD_DATA, "not a classifier checkpoint");
    cr_assert_neq(access("model", F_OK), 0);
}

Test(checkpoint, is_not_written_once_the_weights_have_diverged) {
    tc_recipe recipe = bars_recipe();
    recipe.training.rate = 1e30F;
    bars_draw(&bars, 3, 0.3F, 1);
    ASSERT_FAILS(sit(&recipe, &bars.set, &(Sitting){.to = "saved", .steps = 4}), TC_DIVERGED,
                 "diverged");
    cr_assert_neq(access("saved", F_OK), 0);
}

/* The file was saved four steps before the end. Devices may round those differently. */
Test(checkpoint, of_format_version_1_is_taken_to_its_end) {
    const tc_recipe recipe = rich_recipe();
    bars_draw(&bars, 3, 0.1F, 1);
    Sitting rest = {.from = FIXTURES "/bars-1.checkpoint", .to = "model", .steps = 5};
    ASSERT_OK(sit(&recipe, &bars.set, &rest));
    bars_expect(
        "model",
        (double[]){0.05692, 0.18243, 0.76065, 0.00005, 0.94924, 0.05071, 0.00356, 0.04938, 0.94705},
        2e-3);
}
