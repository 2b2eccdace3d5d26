#include <math.h>

#include "bars.h"
#include "core/fault.h"

TestSuite(train, .init = bars_set_up, .fini = bars_tear_down);

Test(train, learns_two_classes_and_three) {
    const tc_recipe recipe = bars_recipe();
    for (int classes = 2; classes <= 3; classes++) {
        bars_draw(&bars, classes, 0.3F, 1);
        tc_classifier *classifier = bars_train(&recipe, classes, NULL);
        bars_draw(&bars, classes, 0.3F, 2);
        cr_assert_gt(bars_predict(classifier, 7, NULL), 0.95);
        tc_classifier_destroy(classifier);
    }
}

Test(train, keeps_an_epoch_from_before_it_overfitted) {
    tc_recipe recipe = bars_recipe();
    recipe.training.epochs = 30;
    bars_draw(&bars, 2, 0, 1); /* nothing to learn, so it can only overfit */
    tc_history *history;
    tc_classifier *classifier = bars_train(&recipe, 2, &history);
    const double best = history->epochs[history->best].validation_loss;
    for (int i = history->best + 1; i < history->epoch_count; i++)
        cr_assert_gt(history->epochs[i].validation_loss, best);
    cr_assert_lt(history->best, 15);

    bars_draw(&bars, 2, 0, 1);
    double probabilities[COUNT][2];
    bars_predict(classifier, COUNT, probabilities[0]);
    double loss = 0;
    for (int i = 0; i < COUNT; i++)
        loss -= history->held_out[i] ? log(probabilities[i][bars.labels[i]]) : 0;
    cr_assert_float_eq(loss / (double)history->validation->count, best, 1e-4);
    tc_history_destroy(history);
    tc_classifier_destroy(classifier);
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

static bool stop_halfway(void *context, double done, const tc_history *history) {
    *(int *)context = history->epoch_count;
    return done <= 0.5;
}

Test(train, stops_when_asked_with_what_it_has_learnt) {
    const tc_recipe recipe = bars_recipe();
    tc_classifier *classifier;
    ASSERT_OK(tc_classifier_create(&recipe.design, bar_names, 3, 1, &classifier));
    bars_draw(&bars, 3, 0.3F, 1);
    int epochs = 0;
    ASSERT_FAILS(tc_classifier_train(classifier, device, &bars.set, &recipe.training,
                                     &(tc_watcher){.progress = stop_halfway, &epochs}, NULL),
                 TC_CANCELLED, "stopped");
    cr_assert_eq(epochs, recipe.training.epochs / 2);
    bars_draw(&bars, 3, 0.3F, 2);
    cr_assert_gt(bars_predict(classifier, COUNT, NULL), 0.9);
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

static tc_status train_save_and_load(void) {
    tc_recipe recipe = bars_recipe();
    recipe.training.epochs = 1;
    recipe.training.sensitivity = 0.9;
    bars_draw(&bars, 2, 0.3F, 1);
    tc_classifier *classifier;
    tc_status status = tc_classifier_create(&recipe.design, bar_names, 2, 1, &classifier);
    if (status == TC_OK)
        status = tc_classifier_train(classifier, device, &bars.set, &recipe.training, NULL, NULL);
    if (status == TC_OK)
        status = tc_classifier_save(classifier, "model");
    tc_classifier_destroy(classifier);
    classifier = NULL;
    if (status == TC_OK)
        status = tc_classifier_load("model", &classifier);
    tc_classifier_destroy(classifier);
    return status;
}

Test(train, leaks_nothing_whichever_allocation_fails) {
    ASSERT_OK(train_save_and_load());
    const long before = fault_live_resources();
    for (long nth = 1;; nth++) {
        fault_schedule(nth);
        const tc_status status = train_save_and_load();
        cr_assert_eq(fault_live_resources(), before, "allocation %ld", nth);
        if (fault_is_pending())
            break;
        cr_assert(status == TC_OUT_OF_MEMORY || status == TC_DEVICE_FAILED, "allocation %ld", nth);
    }
    fault_schedule(0);
}
