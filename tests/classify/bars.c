#include "bars.h"

#include <stdio.h>

#include "core/fault.h"
#include "core/random.h"

const char *const bar_names[3] = {"top", "middle", "bottom"};
tc_device *device;
Bars bars;
char heard[4096];

static void hear(void *context, const char *line) {
    (void)context;
    snprintf(heard + strlen(heard), sizeof heard - strlen(heard), "%s\n", line);
}

const tc_listener ear = {hear, NULL};

void bars_draw(Bars *drawn, int classes, float contrast, uint64_t seed) {
    Random random;
    random_seed(&random, seed);
    for (int i = 0; i < COUNT; i++) {
        drawn->labels[i] = i % classes;
        for (int pixel = 0; pixel < PIXELS; pixel++)
            drawn->images[i][pixel] = random_between(&random, 0.1F, 0.5F) +
                                      (pixel / (PIXELS / 3) == i % classes ? contrast : 0);
    }
    drawn->set = (tc_training_set){drawn->images[0], drawn->labels, .count = COUNT};
}

tc_recipe bars_recipe(void) {
    return (tc_recipe){
        .design = {.input = {SIDE, SIDE, 1}, .layers = "conv 4, relu, maxpool 2, dense 8, relu"},
        .training = {.epochs = 8, .rate = 0.01F, .steps = {.batch = 16}, .validation = 0.25}};
}

tc_recipe bars_recipe_for(bool is_per_image) {
    tc_recipe recipe = bars_recipe();
    if (is_per_image) {
        recipe.design.layers = "dense 16, hardtanh";
        recipe.training.is_per_image = true;
        recipe.training.first_rate = 0.005F;
    }
    return recipe;
}

void bars_set_up(void) {
    scratch_enter();
    ASSERT_OK(tc_device_open(&(tc_device_options){.id = "simd", .threads = 1}, &device));
}

void bars_tear_down(void) {
    tc_device_close(device);
    scratch_leave();
    cr_assert_eq(fault_live_resources(), 0);
}

tc_classifier *bars_train(const tc_recipe *recipe, int classes, tc_history **history) {
    tc_classifier *classifier;
    ASSERT_OK(tc_classifier_create(&recipe->design, bar_names, classes, 1, &classifier));
    ASSERT_OK(tc_classifier_train(classifier, device, &bars.set, &recipe->training,
                                  &(tc_watcher){.listener = ear}, history));
    return classifier;
}

double bars_predict(const tc_classifier *classifier, size_t batch, double *probabilities) {
    tc_predictor *predictor;
    int labels[COUNT];
    double ignored[COUNT * 3];
    ASSERT_OK(tc_predictor_create(device, classifier, batch, &predictor));
    ASSERT_OK(tc_predictor_run(predictor, bars.images[0], COUNT,
                               probabilities ? probabilities : ignored, labels));
    tc_predictor_destroy(predictor);
    double hits = 0;
    for (int i = 0; i < COUNT; i++)
        hits += labels[i] == bars.labels[i];
    return hits / COUNT;
}

void bars_expect(const char *model, const double expected[9], double tolerance) {
    tc_classifier *classifier;
    ASSERT_OK(tc_classifier_load(model, &classifier));
    cr_assert_str_eq(tc_classifier_describe(classifier)->classes[2], "bottom");
    bars_draw(&bars, 3, 0.05F, 5);
    double probabilities[COUNT * 3];
    bars_predict(classifier, COUNT, probabilities);
    for (int i = 0; i < 9; i++)
        cr_assert_float_eq(probabilities[i], expected[i], tolerance);
    tc_classifier_destroy(classifier);
}
