/* Descent on the cross-entropy of batches. */
#include <string.h>

#include "classify/federation.h"
#include "classify/run.h"
#include "cluster/cluster.h"
#include "net/net.h"

enum {
    DEFAULT_BATCH = 32
};

/* Takes one of the epoch's `rounds` parts. */
static tc_status take_steps(Run *run, tc_trainer *trainer, size_t batch, uint64_t round,
                            uint64_t rounds) {
    const size_t count = run->partition.learning.count;
    const size_t steps = (count - 1) / batch + 1;
    for (size_t step = (size_t)(steps * round / rounds); step < steps * (round + 1) / rounds;
         step++) {
        /* Batches differ by one image at most, since a short last batch would be a noisy step. */
        const size_t first = (size_t)((uint64_t)step * count / steps);
        const size_t end = (size_t)((uint64_t)(step + 1) * count / steps);
        const double rate =
            run->training.rate * run_rate_share(run, run->history->epoch_count, step, steps);
        TRY(tc_trainer_step(trainer, run->order + first, end - first, (float)rate));
        TRY(run_report_progress(run, (double)(step + 1) / (double)steps));
    }
    return TC_OK;
}

/* Leaves the epoch's weights in `latest`. */
static tc_status take_rounds(Run *run, tc_trainer *trainer, size_t batch, tc_net *latest) {
    const bool is_alone = cluster_size(run->training.cluster) == 1;
    const int rounds = is_alone || run->training.rounds == 0 ? 1 : run->training.rounds;
    random_shuffle(&run->random, run->order, run->partition.learning.count);
    for (int round = 0; round < rounds; round++) {
        TRY(take_steps(run, trainer, batch, round, rounds));
        TRY(tc_trainer_fetch(trainer, latest));
        if (!is_alone) {
            TRY(federation_average(run->training.cluster, run->share, latest));
            TRY(tc_trainer_load(trainer, latest));
        }
    }
    return TC_OK;
}

static tc_status score_validation(const Run *run, const tc_net *net) {
    const tc_examples *held = &run->partition.validation;
    if (held->count == 0)
        return TC_OK;
    tc_runner *runner;
    TRY(tc_runner_create(run->device, net, NULL, &runner));
    const tc_status status = tc_runner_score(runner, held->images, held->count, run->scores);
    tc_runner_destroy(runner);
    return status;
}

static tc_status run_epochs(Run *run, tc_trainer *trainer, size_t batch, tc_net *latest) {
    while (run->history->epoch_count < run->training.epochs) {
        double loss;
        bool is_best;
        TRY(take_rounds(run, trainer, batch, latest));
        TRY(tc_trainer_loss(trainer, &loss));
        TRY(score_validation(run, latest));
        TRY(run_close_epoch(run, loss, &is_best));
        if (is_best)
            memcpy(run->classifier->info.net->weights, latest->weights,
                   latest->info.weight_count * sizeof(float));
        TRY(run_report_progress(run, 0));
    }
    return TC_OK;
}

tc_status descend_in_batches(Run *run) {
    const tc_net *net = run->classifier->info.net;
    const tc_examples *examples = &run->partition.learning;
    tc_trainer_options options = run->training.steps;
    options.batch = options.batch ? options.batch : DEFAULT_BATCH;
    options.batch = options.batch < examples->count ? options.batch : examples->count;
    options.class_weights = run->class_weights;

    tc_net *latest;
    tc_trainer *trainer;
    TRY(net_copy_layout(net, &latest));
    tc_status status = tc_trainer_create(run->device, net, examples, &options, &trainer);
    if (status == TC_OK)
        status = run_epochs(run, trainer, options.batch, latest);
    tc_trainer_destroy(trainer);
    tc_net_destroy(latest);
    return status;
}
