/* A site beside a twin: a cluster whose other rank has the same values in every message. */
#include <math.h>

#include "bars.h"
#include "core/memory.h"

TestSuite(federation, .init = bars_set_up, .fini = bars_tear_down);

static tc_status reduce_with_twin(void *sent, void *values, size_t count, tc_reduction reduction) {
    *(size_t *)sent += count * (reduction == TC_SUM_FLOATS ? sizeof(float) : sizeof(double));
    for (size_t i = 0; i < count; i++)
        if (reduction == TC_SUM_FLOATS)
            ((float *)values)[i] *= 2;
        else if (reduction == TC_SUM_DOUBLES)
            ((double *)values)[i] *= 2;
    return TC_OK;
}

static tc_status broadcast_to_twin(void *sent, void *bytes, size_t size, int root) {
    (void)bytes;
    (void)root;
    *(size_t *)sent += size;
    return TC_OK;
}

/* Gives the bytes that a whole run sends. */
static size_t train_beside_twin(tc_recipe recipe, int rounds, tc_classifier **classifier) {
    size_t sent = 0;
    const tc_cluster twins = {0, 2, 1, reduce_with_twin, broadcast_to_twin, &sent};
    recipe.training.cluster = &twins;
    recipe.training.rounds = rounds;
    bars_draw(&bars, 3, 0.3F, 1);
    *classifier = bars_train(&recipe, 3, NULL);
    return sent;
}

Test(federation, a_round_sends_four_bytes_a_weight_and_whether_to_go_on) {
    tc_recipe recipes[] = {bars_recipe(), bars_recipe(), bars_recipe_for(true)};
    recipes[0].training.steps.optimizer = TC_ADAM;
    recipes[1].training.steps.optimizer = TC_SGD;
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        tc_classifier *models[2];
        const size_t more = train_beside_twin(recipes[i], 3, &models[0]) -
                            train_beside_twin(recipes[i], 2, &models[1]);
        const tc_net_info *net = tc_net_describe(tc_classifier_describe(models[0])->net);
        cr_assert_eq(more, recipes[i].training.epochs * (4 * net->weight_count + sizeof(int64_t)));
        tc_classifier_destroy(models[0]);
        tc_classifier_destroy(models[1]);
    }
}

/* Adam's first step moves a weight by the rate, whatever its gradient. Here each round is one step,
 * at the whole rate and then at half of it. */
Test(federation, each_round_starts_adam_afresh) {
    tc_recipe recipe = bars_recipe();
    recipe.design.layers = "dense 3";
    recipe.training.epochs = 2;
    recipe.training.steps.batch = COUNT;
    tc_classifier *models[2];
    ASSERT_OK(tc_classifier_create(&recipe.design, bar_names, 3, 1, &models[0]));
    train_beside_twin(recipe, 1, &models[1]);
    const float *before = tc_net_weights(tc_classifier_describe(models[0])->net);
    const float *after = tc_net_weights(tc_classifier_describe(models[1])->net);
    for (int i = 0; i < 3 * PIXELS; i++) {
        const float rates = fabsf(after[i] - before[i]) / recipe.training.rate;
        cr_assert_float_eq(rates, rates > 1 ? 1.5 : 0.5, 0.01, "weight %d: %g", i, rates);
    }
    tc_classifier_destroy(models[0]);
    tc_classifier_destroy(models[1]);
}
