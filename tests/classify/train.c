#include <math.h>

#include "bars.h"

TestSuite(train, .init = bars_set_up, .fini = bars_tear_down);

Test(train, learns_two_classes_and_three_by_either_descent) {
    for (int i = 0; i < 4; i++) {
        const tc_recipe recipe = bars_recipe_for(i % 2);
        const int classes = 2 + i / 2;
        bars_draw(&bars, classes, 0.3F, 1);
        tc_classifier *classifier = bars_train(&recipe, classes, NULL);
        bars_draw(&bars, classes, 0.3F, 2);
        cr_assert_gt(bars_predict(classifier, 7, NULL), 0.95);
        tc_classifier_destroy(classifier);
    }
}

/* What a watcher last saw of a run, which it stops past `limit`. */
typedef struct Watch {
    double limit, best_loss;
    int epochs, best;
    bool held_out[COUNT];
} Watch;

static bool watch_run(void *context, double done, const tc_history *history) {
    Watch *watch = context;
    watch->epochs = history->epoch_count;
    watch->best = history->best;
    watch->best_loss = history->epochs[history->best].validation_loss;
    memcpy(watch->held_out, history->held_out, sizeof watch->held_out);
    return done <= watch->limit;
}

/* Checks that the classifier is left with the weights of the epoch that the history names. */
static Watch train_watched(bool is_per_image, float contrast, double limit) {
    tc_recipe recipe = bars_recipe_for(is_per_image);
    recipe.training.epochs = 30;
    tc_classifier *classifier;
    ASSERT_OK(tc_classifier_create(&recipe.design, bar_names, 2, 1, &classifier));
    bars_draw(&bars, 2, contrast, 1);
    Watch watch = {.limit = limit};
    cr_assert_eq(tc_classifier_train(classifier, device, &bars.set, &recipe.training,
                                     &(tc_watcher){.progress = watch_run, &watch}, NULL),
                 limit < 1 ? TC_CANCELLED : TC_OK);

    bars_draw(&bars, 2, contrast, 1);
    double probabilities[COUNT][2];
    bars_predict(classifier, COUNT, probabilities[0]);
    double loss = 0;
    for (int i = 0; i < COUNT; i++)
        loss -= watch.held_out[i] ? log(probabilities[i][bars.labels[i]]) : 0;
    cr_assert_float_eq(loss / (COUNT * recipe.training.validation), watch.best_loss, 1e-4);
    tc_classifier_destroy(classifier);
    return watch;
}

/* With no contrast there is nothing to learn, so a net can only overfit. */
Test(train, keeps_the_last_epoch_unless_it_has_overfitted) {
    cr_assert_lt(train_watched(false, 0, 1).best, 15);
    cr_assert_eq(train_watched(true, 0.3F, 1).best, 29);
}

Test(train, stops_when_asked_with_its_best_epoch) {
    cr_assert_eq(train_watched(false, 0.05F, 0.11).epochs, 3);
    cr_assert_eq(train_watched(true, 0.05F, 0.09).epochs, 3);
}

Test(train, weighs_a_rare_class_up) {
    tc_recipe recipe = bars_recipe();
    recipe.design.layers = "globalpool";
    recipe.training = (tc_training){.epochs = 60, .rate = 0.1F, .steps = {.batch = COUNT}};
    for (int is_balanced = 0; is_balanced < 2; is_balanced++) {
        recipe.training.steps.class_weights = is_balanced ? NULL : (const float[]){1, 1};
        bars_draw(&bars, 2, 0, 1);
        for (int i = 0; i < COUNT; i++)
            bars.labels[i] = i % 10 == 0;
        tc_classifier *classifier = bars_train(&recipe, 2, NULL);
        bars_draw(&bars, 2, 0, 2);
        double probabilities[COUNT][2];
        bars_predict(classifier, COUNT, probabilities[0]);
        cr_assert_float_eq(probabilities[0][1], is_balanced ? 0.5 : 0.1, 0.08);
        tc_classifier_destroy(classifier);
    }
}

Test(train, divides_neither_groups_nor_identical_images) {
    size_t groups[COUNT];
    bars_draw(&bars, 2, 0.3F, 1);
    for (size_t i = 0; i < COUNT; i++)
        groups[i] = i % 40;
    for (int i = 0; i < 20; i++)
        memcpy(bars.images[i + 20], bars.images[i], sizeof bars.images[i]);
    bars.set.groups = groups;
    const tc_recipe recipe = bars_recipe();
    tc_history *history;
    tc_classifier_destroy(bars_train(&recipe, 2, &history));
    for (size_t i = 0; i < COUNT; i++)
        cr_assert_eq(history->held_out[i], history->held_out[i % 20]);
    cr_assert_float_eq((double)history->validation->count, COUNT / 4.0, 7);
    ASSERT_CONTAINS(heard, "duplicate pictures: 20");
    tc_history_destroy(history);
}

Test(train, chooses_a_threshold_that_reaches_the_sensitivity) {
    tc_recipe recipe = bars_recipe();
    recipe.training.sensitivity = 1;
    bars_draw(&bars, 2, 0.01F, 1);
    tc_history *history;
    tc_classifier *classifier = bars_train(&recipe, 2, &history);
    const tc_operating_point point = tc_classifier_describe(classifier)->thresholds[1];
    cr_assert_lt(point.threshold, 0.5);
    cr_assert_eq(history->validation->by_class[1].recall, 1);
    cr_assert_eq(history->validation->by_class[1].specificity, point.specificity);
    tc_history_destroy(history);
    tc_classifier_destroy(classifier);
}

Test(train, fails_on_a_pixel_or_loss_that_is_not_finite) {
    tc_recipe recipe = bars_recipe();
    tc_classifier *classifier;
    ASSERT_OK(tc_classifier_create(&recipe.design, bar_names, 2, 1, &classifier));
    bars_draw(&bars, 2, 0.3F, 1);
    bars.images[7][3] = NAN;
    ASSERT_FAILS(tc_classifier_train(classifier, device, &bars.set, &recipe.training, NULL, NULL),
                 TC_BAD_DATA, "image 7");
    bars.images[7][3] = 0;
    recipe.training.rate = 1e30F;
    ASSERT_FAILS(tc_classifier_train(classifier, device, &bars.set, &recipe.training, NULL, NULL),
                 TC_DIVERGED, "epoch 1");
    tc_classifier_destroy(classifier);
}
