/* The skin-lesion paper's descent: one image a step, on squared error.
 *
 * Its scores aim at -1 and 1. They become log-odds by a gain, fitted to the validation images, and
 * an offset for each class's weight; at the end both are folded into the last layer. */
#include <math.h>

#include "classify/run.h"
#include "cluster/cluster.h"
#include "core/memory.h"
#include "net/net.h"
#include "net/state.h"

enum {
    IMAGES_A_STEP = 4096,    /* of the run, which sets the rate and reports once for them all */
    IMAGES_A_SITES_STEP = 32 /* as in a batch, so that rounds can be as short */
};

/* The gains to try. Near 0, a least-squares score of 2p - 1 is half of the log-odds. */
enum {
    GAINS = 21,
    USUAL_GAIN = 12
};

static float gain_numbered(int number) {
    return 2 * exp2f((float)(number - USUAL_GAIN) / 4);
}

typedef struct Engine {
    tc_sgd *sgd;
    int outputs;
    size_t images_a_step;
    size_t *held; /* the validation images' indices */
    float *scores;
    float loss, gain; /* the epoch's sum so far, and the latest fitted */
} Engine;

static tc_status begin(Run *run) {
    const tc_net *net = run->classifier->info.net;
    const size_t learning = run->partition.learning.count;
    const size_t validation = run->partition.validation.count;
    Engine *engine;
    TRY(ALLOCATE(engine, 1));
    run->engine = engine;
    engine->outputs = net->info.outputs;
    TRY(ALLOCATE(engine->scores, (learning + validation) * engine->outputs));
    TRY(ALLOCATE(engine->held, validation));
    for (size_t i = 0; i < validation; i++)
        engine->held[i] = learning + i;
    tc_examples all = run->partition.learning;
    all.count += validation;
    tc_sgd_options options = {.clip = run->training.clip};
    engine->images_a_step = IMAGES_A_STEP;
    if (cluster_size(run->training.cluster) > 1) {
        /* A set that is one block keeps its state in terms of its images, which no other site has.
         */
        REQUIRE(all.count > 1, "a site needs two pictures or more");
        engine->images_a_step = IMAGES_A_SITES_STEP;
        options.block = all.count > IMAGES_A_SITES_STEP ? IMAGES_A_SITES_STEP : all.count - 1;
    }
    TRY(tc_sgd_create(run->device, net, &all, &options, &engine->sgd));
    run->steps = (learning - 1) / engine->images_a_step + 1;
    const size_t weights = sgd_state_floats(engine->sgd);
    run->size = (StateSize){weights, weights + 1};
    return TC_OK;
}

/* Of the engine's scores for these images. */
static double sum_losses(const Run *run, const size_t *images, size_t count) {
    const Engine *engine = run->engine;
    const int unscored = run->classifier->info.class_count - engine->outputs;
    const float *score = engine->scores;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        for (int output = 0; output < engine->outputs; output++, score++) {
            const bool is_own = run->partition.learning.labels[images[i]] == output + unscored;
            sum += pow(*score - (is_own ? 1.0 : -1.0), 2) / 2;
        }
    return sum;
}

static tc_status take_step(Run *run, size_t step) {
    Engine *engine = run->engine;
    const size_t first = step * engine->images_a_step;
    const size_t count =
        step + 1 < run->steps ? engine->images_a_step : run->partition.learning.count - first;
    const float share = (float)run_rate_share(run, step);
    TRY(tc_sgd_steps(engine->sgd, run->order + first, count, share * run->training.first_rate,
                     share * run->training.rate, engine->scores));
    engine->loss += (float)sum_losses(run, run->order + first, count);
    if (!isfinite(engine->loss))
        return FAIL(TC_DIVERGED, "training has diverged: the loss is no longer a finite number; "
                                 "try a lower learning rate");
    return TC_OK;
}

static float offset_of(const Run *run, int output) {
    const Engine *engine = run->engine;
    const float *weights = run->class_weights;
    return engine->outputs == 1 ? logf(weights[1] / weights[0]) : logf(weights[output]);
}

/* Writes the run's scores for the validation images, and gives their weighted cross-entropy. */
static tc_status apply_gain(const Run *run, float gain, double *loss) {
    const Engine *engine = run->engine;
    const tc_examples *held = &run->partition.validation;
    for (size_t i = 0; i < held->count * engine->outputs; i++)
        run->scores[i] = gain * engine->scores[i] + offset_of(run, (int)(i % engine->outputs));
    TRY(classifier_decide(run->classifier, run->scores, held->count, run->probabilities,
                          run->predicted));
    *loss = 0;
    for (size_t i = 0; i < held->count; i++)
        *loss -= run->class_weights[held->labels[i]] *
                 log(run->probabilities[i * run->classifier->info.class_count + held->labels[i]]);
    return TC_OK;
}

/* Leaves the run's scores at the gain that is best for all sites together. */
static tc_status fit_gain(const Run *run) {
    Engine *engine = run->engine;
    const size_t count = run->partition.validation.count;
    if (count > 0)
        TRY(tc_sgd_steps(engine->sgd, engine->held, count, 0, 0, engine->scores));
    double losses[GAINS];
    for (int i = 0; i < GAINS; i++)
        TRY(apply_gain(run, gain_numbered(i), &losses[i]));
    TRY(cluster_reduce(run->training.cluster, losses, GAINS, TC_SUM_DOUBLES));
    int best = USUAL_GAIN;
    for (int i = 0; i < GAINS; i++)
        best = losses[i] < losses[best] ? i : best;
    engine->gain = gain_numbered(best);
    return apply_gain(run, engine->gain, losses);
}

static tc_status end_epoch(Run *run, double *loss) {
    Engine *engine = run->engine;
    *loss = engine->loss / (double)run->partition.learning.count;
    engine->loss = 0;
    return fit_gain(run);
}

static tc_status fetch(Run *run, float *state, bool is_whole) {
    const Engine *engine = run->engine;
    if (is_whole)
        state[run->size.weights] = engine->loss;
    return sgd_fetch_state(engine->sgd, state);
}

static tc_status load(Run *run, const float *state, bool is_whole) {
    Engine *engine = run->engine;
    if (is_whole)
        engine->loss = state[run->size.weights];
    return sgd_load_state(engine->sgd, state);
}

static tc_status deliver(Run *run) {
    const Engine *engine = run->engine;
    tc_net *net = run->classifier->info.net;
    TRY(fit_gain(run));
    TRY(tc_sgd_fetch(engine->sgd, net));
    const tc_tensor *weight = net_tensor_of(net, net->info.layer_count - 1, TENSOR_WEIGHT);
    float *bias = net_tensor_of(net, net->info.layer_count - 1, TENSOR_BIAS)->values;
    for (size_t i = 0; i < weight->count; i++)
        weight->values[i] *= engine->gain;
    for (int i = 0; i < engine->outputs; i++)
        bias[i] = engine->gain * bias[i] + offset_of(run, i);
    return TC_OK;
}

static void release(void *memory) {
    Engine *engine = memory;
    tc_sgd_destroy(engine->sgd);
    memory_free(engine->held);
    memory_free(engine->scores);
    memory_free(engine);
}

const Descent descent_per_image = {begin, take_step, end_epoch, fetch, load, deliver, release};
