/* The course of a run: its schedule, its rounds, and the choice of the best epoch. */
#include <math.h>

#include "classify/federation.h"
#include "classify/run.h"
#include "cluster/cluster.h"

static const double warm_up_share = 0.03;

double run_rate_share(const Run *run, size_t step) {
    const double all = (double)run->steps * run->training.epochs;
    const double taken = (double)run->steps * run->history->epoch_count + (double)step;
    return fmin((taken + 1) / all / warm_up_share, 1) * (1 + cos(M_PI * taken / all)) / 2;
}

void run_shuffle(Run *run) {
    random_shuffle(&run->random, run->order, run->partition.learning.count);
}

static void report_progress(Run *run, size_t steps_taken) {
    const double epochs = run->history->epoch_count + (double)steps_taken / (double)run->steps;
    if (run->watcher.progress &&
        !run->watcher.progress(run->watcher.context, epochs / run->training.epochs, run->history))
        run->is_stopped = true;
}

/* A site that stopped by itself would leave the others waiting. */
static tc_status agree_to_go_on(const Run *run) {
    int64_t goes_on = !run->is_stopped;
    TRY(cluster_reduce(run->training.cluster, &goes_on, 1, TC_LEAST_INT64S));
    if (!goes_on)
        return FAIL(TC_CANCELLED, "training was stopped after %d epochs",
                    run->history->epoch_count);
    return TC_OK;
}

/* Only the weights and a site's own losses outlast a round, so the first rank's checkpoint serves
 * for all. */
static tc_status take_mean_of_sites(Run *run) {
    TRY(run->descent->fetch(run, run->agreed, true));
    TRY(federation_average(run->training.cluster, run->share, run->agreed, run->size.weights));
    return run->descent->load(run, run->agreed, true);
}

static tc_status take_round(Run *run) {
    const size_t end = run_first_step(run, run->round + 1);
    for (size_t step = run_first_step(run, run->round); step < end && !run->is_stopped;) {
        TRY(run->descent->take_step(run, step));
        if (++step < end)
            report_progress(run, step);
    }
    TRY(agree_to_go_on(run));
    run->round++;
    return run->agreed ? take_mean_of_sites(run) : TC_OK;
}

tc_status run_judge(Run *run) {
    const tc_examples *held = &run->partition.validation;
    if (held->count == 0)
        return TC_OK;
    TRY(classifier_decide(run->classifier, run->scores, held->count, run->probabilities,
                          run->predicted));
    tc_report_destroy(run->history->validation);
    return tc_report_create(&(tc_outcomes){held->count, run->classifier->info.class_count,
                                           held->labels, run->predicted, run->probabilities},
                            &run->history->validation);
}

static tc_status close_epoch(Run *run) {
    tc_history *history = run->history;
    tc_epoch epoch = {NAN, NAN, NAN, NAN};
    TRY(run->descent->end_epoch(run, &epoch.loss));
    TRY(run_judge(run));
    const tc_report *report = history->validation;
    if (report) {
        epoch = (tc_epoch){epoch.loss, report->loss, report->accuracy, report->auc};
        if (report->loss < run->record.least)
            run->record = (Record){report->loss, report->loss + report->loss_error};
    }
    /* A few hundred images cannot rank close epochs, and the later one is the more settled. */
    if (!report || run->agreed || report->loss <= run->record.tolerable) {
        TRY(run->descent->fetch(run, run->best, false));
        history->best = history->epoch_count;
    }
    history->epochs[history->epoch_count++] = epoch;
    run->round = 0;
    run_shuffle(run);
    /* Its losses have just been cleared. */
    return run->agreed ? run->descent->fetch(run, run->agreed, true) : TC_OK;
}

tc_status run_epochs(Run *run) {
    while (run->history->epoch_count < run->training.epochs) {
        TRY(take_round(run));
        if (run->round == run->rounds)
            TRY(close_epoch(run));
        report_progress(run, run_first_step(run, run->round));
    }
    return TC_OK;
}

tc_status run_keep_best(Run *run) {
    TRY(run->descent->load(run, run->best, false));
    TRY(run->descent->deliver(run));
    return run_judge(run);
}
