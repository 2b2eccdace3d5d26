#include "bars.h"
#include "core/memory.h"

TestSuite(classifier, .init = bars_set_up, .fini = bars_tear_down);

static tc_classifier *trained(tc_standardisation standardisation, int classes) {
    tc_recipe recipe = bars_recipe();
    recipe.design.standardisation = standardisation;
    recipe.design.window = (tc_ct_window){-600, 1500};
    recipe.training.sensitivity = 0.9;
    bars_draw(&bars, classes, 0.3F, 1);
    tc_classifier *classifier = bars_train(&recipe, classes, NULL);
    bars_draw(&bars, classes, 0.3F, 2);
    return classifier;
}

Test(classifier, a_design_gets_its_scores_activation_and_dropout) {
    const tc_design design = {
        .input = {8, 8, 3}, .layers = "dense 5, relu", .activation = "tanh", .dropout = 0.25F};
    tc_classifier *classifier;
    ASSERT_OK(tc_classifier_create(&design, bar_names, 3, 1, &classifier));
    cr_assert_str_eq(tc_net_describe(tc_classifier_describe(classifier)->net)->text,
                     "dense 5, tanh, dropout 0.25, dense 3");
    tc_classifier_destroy(classifier);
    ASSERT_FAILS(tc_classifier_create(&(tc_design){.input = {8, 8, 1}, .layers = "dense 5"},
                                      bar_names, 3, 1, &classifier),
                 TC_INVALID, "5 scores, but there are 3 classes");
}

Test(classifier, the_positive_class_is_the_one_with_a_finding) {
    static const struct {
        const char *classes[2];
        int positive;
    } cases[] = {{{"NORMAL", "PNEUMONIA"}, 1},
                 {{"COVID", "Normal"}, 0},
                 {{"Mass", "No Finding"}, 0},
                 {{"mass", "nodule"}, 1}};
    const tc_recipe recipe = bars_recipe();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tc_classifier *classifier;
        ASSERT_OK(tc_classifier_create(&recipe.design, cases[i].classes, 2, 1, &classifier));
        cr_assert_eq(tc_classifier_describe(classifier)->positive, cases[i].positive);
        tc_classifier_destroy(classifier);
    }
}

Test(classifier, comes_back_from_memory_as_it_was_saved) {
    tc_classifier *saved = trained(TC_BY_TRAINING_SET, 3);
    ASSERT_OK(tc_classifier_save(saved, "first"));
    size_t size;
    AUTO_FREE char *bytes = scratch_read("first", &size);
    tc_classifier *loaded;
    ASSERT_OK(tc_classifier_decode(bytes, size, &loaded));
    double probabilities[2][COUNT * 3];
    bars_predict(saved, COUNT, probabilities[0]);
    bars_predict(loaded, COUNT, probabilities[1]);
    cr_assert_arr_eq(probabilities[0], probabilities[1], sizeof probabilities[0]);
    cr_assert_eq(tc_classifier_describe(loaded)->window.level, -600);

    ASSERT_OK(tc_classifier_save(loaded, "second"));
    AUTO_FREE char *again = scratch_read("second", NULL);
    cr_assert_arr_eq(bytes, again, size);
    tc_classifier_destroy(saved);
    tc_classifier_destroy(loaded);
}

/* The files were trained on these tests' bars. Every later version must give the same answers.
 * The scores of int8 are exact, so only the softmax may round. */
Test(classifier, opens_each_kind_of_model_of_format_version_1) {
    bars_expect(
        FIXTURES "/bars-1.model",
        (double[]){0.74720, 0.11218, 0.14063, 0.11465, 0.83095, 0.05440, 0.28950, 0.04142, 0.66907},
        1e-4);
    bars_expect(FIXTURES "/bars-mlp-1.model",
                (double[]){0.99160, 0.00840, 0, 0, 1, 0, 0.00257, 0.00012, 0.99731}, 1e-5);
    bars_expect(FIXTURES "/bars-int8-1.model",
                (double[]){0.759334570, 0.029523968, 0.211141462, 0.280534266, 0.349284197,
                           0.370181536, 0.659757257, 0.010721343, 0.329521400},
                1e-9);
}

Test(classifier, standardising_by_picture_ignores_exposure_but_warns_of_it) {
    tc_classifier *classifier = trained(TC_BY_PICTURE, 2);
    cr_assert_not(tc_classifier_is_surprised(classifier, bars.images[0], "usual", ear));
    double probabilities[2][COUNT * 2];
    bars_predict(classifier, COUNT, probabilities[0]);
    for (int i = 0; i < COUNT * PIXELS; i++)
        bars.images[i / PIXELS][i % PIXELS] *= i / PIXELS % 2 ? 4095 : 1 / 16.F;
    bars_predict(classifier, COUNT, probabilities[1]);
    for (int i = 0; i < COUNT * 2; i++)
        cr_assert_float_eq(probabilities[0][i], probabilities[1][i], 1e-5);
    cr_assert(tc_classifier_is_surprised(classifier, bars.images[0], "dim", ear));
    cr_assert(tc_classifier_is_surprised(classifier, bars.images[1], "bright", ear));
    ASSERT_CONTAINS(heard, "bright: warning");
    tc_classifier_destroy(classifier);
}

Test(classifier, knows_the_images_that_it_was_trained_on) {
    tc_classifier *classifier = trained(TC_BY_PICTURE, 2);
    for (int seed = 1; seed <= 2; seed++) {
        bars_draw(&bars, 2, 0.3F, seed);
        for (int i = 0; i < COUNT; i++)
            cr_assert_eq(tc_classifier_has_seen(classifier, bars.images[i]), seed == 1);
    }
    tc_classifier_destroy(classifier);
}

Test(classifier, adapting_keeps_all_but_the_last_layer) {
    tc_classifier *source = trained(TC_BY_TRAINING_SET, 2);
    tc_classifier *adapted;
    ASSERT_OK(tc_classifier_adapt(source, bar_names, 3, 9, &adapted));
    const tc_net *old = tc_classifier_describe(source)->net;
    const tc_net *net = tc_classifier_describe(adapted)->net;
    for (size_t i = 0; i < 4; i++)
        cr_assert_arr_eq(tc_net_tensor(net, i)->values, tc_net_tensor(old, i)->values,
                         tc_net_tensor(old, i)->count * sizeof(float));
    cr_assert_eq(tc_net_describe(net)->outputs, 3);
    cr_assert_null(tc_classifier_describe(adapted)->thresholds);
    tc_classifier_destroy(source);
    tc_classifier_destroy(adapted);
}

Test(classifier, heat_lies_where_the_evidence_is) {
    const tc_design design = {.input = {SIDE, SIDE, 1}, .layers = "dense 1"};
    tc_classifier *classifier;
    ASSERT_OK(tc_classifier_create(&design, bar_names, 2, 1, &classifier));
    const int watched = 2 * SIDE + 9;
    float *weights = tc_net_weights(tc_classifier_describe(classifier)->net);
    float image[PIXELS];
    for (int i = 0; i < PIXELS; i++)
        weights[i] = image[i] = i == watched ? 1 : 0;
    tc_predictor *predictor;
    float heat[PIXELS];
    ASSERT_OK(tc_predictor_create(device, classifier, 50, &predictor));
    ASSERT_OK(tc_predictor_explain(predictor, image, 1, heat));
    cr_assert_float_eq(heat[watched], 1 - 1.0 / PIXELS, 1e-5);
    cr_assert_float_eq(heat[watched + 1], 0.75 * heat[watched], 1e-5);
    cr_assert_float_eq(heat[9 * SIDE + 2], 0, 1e-6);
    tc_predictor_destroy(predictor);
    tc_classifier_destroy(classifier);
}

Test(classifier, keeps_its_answers_and_thresholds_in_int8_and_in_a_file_of_bytes) {
    tc_classifier *source = trained(TC_BY_TRAINING_SET, 3);
    tc_classifier *quantized;
    tc_classifier *loaded;
    ASSERT_OK(tc_classifier_quantize(source, device, bars.images[0], COUNT, &quantized));
    ASSERT_OK(tc_classifier_save(quantized, "int8"));
    ASSERT_OK(tc_classifier_load("int8", &loaded));
    AUTO_FREE char *bytes = scratch_read("int8", NULL);
    ASSERT_CONTAINS(bytes + 8, "\"0.weight\":{\"dtype\":\"I8\"");
    cr_assert_float_eq(tc_classifier_describe(loaded)->thresholds[2].threshold,
                       tc_classifier_describe(source)->thresholds[2].threshold, 1e-12);
    double probabilities[3][COUNT * 3];
    bars_predict(source, COUNT, probabilities[0]);
    bars_predict(quantized, COUNT, probabilities[1]);
    bars_predict(loaded, 7, probabilities[2]);
    cr_assert_arr_eq(probabilities[1], probabilities[2], sizeof probabilities[1]);
    for (int i = 0; i < COUNT * 3; i++)
        cr_assert_float_eq(probabilities[0][i], probabilities[1][i], 0.03);
    tc_classifier_destroy(source);
    tc_classifier_destroy(quantized);
    tc_classifier_destroy(loaded);
}
