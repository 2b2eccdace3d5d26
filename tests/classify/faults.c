/* Each allocation of the classifiers' public calls is failed in turn. */
#include "bars.h"
#include "support/sweep.h"

static tc_classifier *trained;

static void set_up(void) {
    bars_set_up();
    tc_recipe recipe = bars_recipe();
    recipe.design.layers = "conv 4, batchnorm, relu, maxpool 2";
    recipe.training.epochs = 1;
    recipe.training.sensitivity = 0.9;
    bars_draw(&bars, 2, 0.3F, 1);
    trained = bars_train(&recipe, 2, NULL);
}

static void tear_down(void) {
    tc_classifier_destroy(trained);
    bars_tear_down();
}

TestSuite(faults, .init = set_up, .fini = tear_down);

/* Training spends its images. */
static void draw_a_few(void *context) {
    (void)context;
    bars_draw(&bars, 2, 0.3F, 1);
    bars.set.count = 16;
}

static tc_status train(void *context) {
    const tc_recipe *recipe = context;
    tc_classifier *classifier;
    TRY(tc_classifier_create(&recipe->design, bar_names, 2, 1, &classifier));
    tc_status status = tc_training_check_room(classifier, device, &recipe->training);
    if (status == TC_OK)
        status = tc_classifier_train(classifier, device, &bars.set, &recipe->training, NULL, NULL);
    tc_classifier_destroy(classifier);
    return status;
}

static tc_status save_run(void *run) {
    return tc_training_save(run, "checkpoint");
}

static tc_status resume(void *training) {
    tc_training_run *run;
    TRY(tc_training_begin(trained, device, &bars.set, training, NULL, &run));
    const tc_status status = tc_training_resume(run, "checkpoint");
    tc_training_run_destroy(run);
    return status;
}

Test(faults, in_training_and_checkpoints) {
    for (int is_per_image = 0; is_per_image < 2; is_per_image++) {
        tc_recipe recipe = bars_recipe_for(is_per_image);
        recipe.training.epochs = 1;
        recipe.training.sensitivity = 0.9;
        SWEEP(.work = train, .context = &recipe, .before = draw_a_few);
        tc_classifier_destroy(trained);
        ASSERT_OK(tc_classifier_create(&recipe.design, bar_names, 2, 1, &trained));
        draw_a_few(NULL);
        tc_training_run *run;
        ASSERT_OK(tc_training_begin(trained, device, &bars.set, &recipe.training, NULL, &run));
        SWEEP(.work = save_run, .context = run);
        tc_training_run_destroy(run);
        SWEEP(.work = resume, .context = &recipe.training, .before = draw_a_few);
    }
}

static tc_status save(void *classifier) {
    return tc_classifier_save(classifier, "model");
}

static tc_status load(void *path) {
    tc_classifier *loaded;
    TRY(tc_classifier_load(path, &loaded));
    tc_classifier_destroy(loaded);
    return TC_OK;
}

static tc_status predict_and_explain(void *classifier) {
    tc_predictor *predictor;
    TRY(tc_predictor_create(device, classifier, 113, &predictor));
    tc_status status = tc_predictor_run(predictor, bars.images[0], 1, (double[2]){0}, &(int){0});
    if (status == TC_OK)
        status = tc_predictor_explain(predictor, bars.images[0], 1, (float[PIXELS]){0});
    tc_predictor_destroy(predictor);
    return status;
}

Test(faults, in_files_and_predictions_of_floats_and_bytes) {
    tc_classifier *models[2] = {trained};
    ASSERT_OK(tc_classifier_quantize(trained, device, bars.images[0], 4, &models[1]));
    for (int i = 0; i < 2; i++) {
        SWEEP(.work = save, .context = models[i]);
        SWEEP(.work = load, .context = "model");
        SWEEP(.work = predict_and_explain, .context = models[i]);
    }
    tc_classifier_destroy(models[1]);
}

static tc_status make_others(void *context) {
    (void)context;
    tc_classifier *made;
    TRY(tc_classifier_adapt(trained, bar_names, 3, 1, &made));
    tc_classifier_destroy(made);
    TRY(tc_classifier_average((const tc_classifier *[]){trained, trained}, 2, ear, &made));
    tc_classifier_destroy(made);
    TRY(tc_classifier_quantize(trained, device, bars.images[0], 4, &made));
    tc_classifier_destroy(made);
    return TC_OK;
}

Test(faults, in_adapting_averaging_and_quantising) {
    SWEEP(.work = make_others);
}

static tc_status take_gradient(void *net) {
    static float gradient[PIXELS * 2];
    cr_assert_leq(tc_net_describe(net)->weight_count, PIXELS * 2);
    tc_trainer *trainer;
    TRY(tc_trainer_create(device, net, &(tc_examples){bars.images[0], bars.labels, 2}, NULL,
                          &trainer));
    tc_status status = tc_trainer_step(trainer, (size_t[]){0, 1}, 2, 0);
    if (status == TC_OK)
        status = tc_trainer_gradient(trainer, gradient);
    tc_trainer_destroy(trainer);
    return status;
}

Test(faults, in_taking_a_gradient) {
    SWEEP(.work = take_gradient, .context = tc_classifier_describe(trained)->net);
}
