/* Descent on the cross-entropy of batches. Its engine is a trainer. */
#include <string.h>

#include "classify/run.h"
#include "cluster/cluster.h"
#include "net/net.h"
#include "net/state.h"

enum {
    DEFAULT_BATCH = 32
};

/* A site's moments may not travel, so no checkpoint could hold them: its rounds start without. */
static bool keeps_moments(const Run *run) {
    return cluster_size(run->training.cluster) == 1;
}

static tc_status begin(Run *run) {
    const tc_net *net = run->classifier->info.net;
    const tc_examples *examples = &run->partition.learning;
    tc_trainer_options options = run->training.steps;
    options.batch = options.batch ? options.batch : DEFAULT_BATCH;
    options.batch = options.batch < examples->count ? options.batch : examples->count;
    options.class_weights = run->class_weights;
    tc_trainer *trainer;
    TRY(tc_trainer_create(run->device, net, examples, &options, &trainer));
    run->engine = trainer;
    run->steps = (examples->count - 1) / options.batch + 1;
    run->size =
        (StateSize){net->info.weight_count, trainer_state_floats(trainer, keeps_moments(run))};
    return TC_OK;
}

/* Batches differ by one image at most, since a short last batch would be a noisy step. */
static tc_status take_step(Run *run, size_t step) {
    const uint64_t count = run->partition.learning.count;
    const size_t first = (size_t)(count * step / run->steps);
    const size_t end = (size_t)(count * (step + 1) / run->steps);
    const double rate = run->training.rate * run_rate_share(run, step);
    return tc_trainer_step(run->engine, run->order + first, end - first, (float)rate);
}

static tc_status deliver(Run *run) {
    const tc_examples *held = &run->partition.validation;
    tc_net *net = run->classifier->info.net;
    TRY(tc_trainer_fetch(run->engine, net));
    if (held->count == 0)
        return TC_OK;
    tc_runner *runner;
    TRY(tc_runner_create(run->device, net, NULL, &runner));
    const tc_status status = tc_runner_score(runner, held->images, held->count, run->scores);
    tc_runner_destroy(runner);
    return status;
}

static tc_status end_epoch(Run *run, double *loss) {
    TRY(tc_trainer_loss(run->engine, loss));
    return deliver(run);
}

/* The weights alone are asked for only after an epoch, which has left them in the classifier. */
static tc_status fetch(Run *run, float *state, bool is_whole) {
    if (is_whole)
        return trainer_fetch_state(run->engine, keeps_moments(run), state);
    memcpy(state, run->classifier->info.net->weights, run->size.weights * sizeof *state);
    return TC_OK;
}

static tc_status load(Run *run, const float *state, bool is_whole) {
    if (is_whole) {
        const uint64_t earlier = (uint64_t)run->steps * run->history->epoch_count;
        const uint64_t recent = run_first_step(run, run->round);
        return trainer_load_state(run->engine, keeps_moments(run), state, earlier + recent, recent);
    }
    tc_net *net = run->classifier->info.net;
    memcpy(net->weights, state, run->size.weights * sizeof *state);
    return tc_trainer_load(run->engine, net);
}

static void release(void *engine) {
    tc_trainer_destroy(engine);
}

const Descent descent_in_batches = {begin, take_step, end_epoch, fetch, load, deliver, release};
