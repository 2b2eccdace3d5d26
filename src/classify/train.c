/* What every training run does: the split, the schedule, the choice of an epoch and of thresholds.
 */
#include <math.h>
#include <string.h>

#include "classify/federation.h"
#include "classify/run.h"
#include "cluster/cluster.h"
#include "core/memory.h"

enum {
    MOST_EPOCHS = 1000000
};

static const double warm_up_share = 0.03;

static size_t count_label(const tc_examples *examples, int label) {
    size_t count = 0;
    for (size_t i = 0; i < examples->count; i++)
        count += examples->labels[i] == label;
    return count;
}

/* Weighs the classes so that each counts equally, and tells of those that a side lacks. */
static tc_status weigh_classes(Run *run) {
    const float *given = run->training.steps.class_weights;
    const tc_classifier_info *info = &run->classifier->info;
    const Partition *partition = &run->partition;
    for (int i = 0; i < info->class_count; i++) {
        const size_t count = count_label(&partition->learning, i);
        const bool is_validated = count_label(&partition->validation, i) > 0;
        if (run->training.sensitivity > 0 && !is_validated)
            return FAIL(TC_BAD_DATA,
                        "thresholds need validation pictures of every class, but %s has too few "
                        "pictures or groups to spare one",
                        info->classes[i]);
        if (count == 0)
            listener_tell(run->watcher.listener, "class %s has no pictures", info->classes[i]);
        else if (run->training.validation > 0 && !is_validated)
            listener_tell(run->watcher.listener,
                          "class %s has too few pictures or groups to spare one for validation",
                          info->classes[i]);
        const float balancing =
            count ? (float)partition->learning.count / (float)(count * info->class_count) : 1;
        run->class_weights[i] = given ? given[i] : balancing;
    }
    return TC_OK;
}

static tc_status start(Run *run, const tc_training_set *set) {
    const tc_classifier_info *info = &run->classifier->info;
    TRY(ALLOCATE(run->history, 1));
    TRY(ALLOCATE(run->history->epochs, run->training.epochs));
    TRY(ALLOCATE(run->history->held_out, set->count));
    TRY(federation_begin(run->classifier, &run->training, set->count, &run->share));
    run->classifier->origin = federation_origin(run->classifier);
    run->classifier->info.pictures = (uint64_t)llround((double)set->count / run->share);
    TRY(partition_make(run->classifier, set, &run->training, run->share, run->watcher.listener,
                       run->history->held_out, &run->partition));
    const size_t count = run->partition.learning.count;
    const size_t held = run->partition.validation.count;
    TRY(ALLOCATE(run->scores, held * info->class_count));
    TRY(ALLOCATE(run->best_scores, held * info->class_count));
    TRY(ALLOCATE(run->probabilities, held * info->class_count));
    TRY(ALLOCATE(run->predicted, held));
    TRY(ALLOCATE(run->order, count));
    run_rewind(run);
    return weigh_classes(run);
}

static void finish(Run *run) {
    tc_history_destroy(run->history);
    memory_free(run->partition.labels);
    memory_free(run->order);
    memory_free(run->scores);
    memory_free(run->best_scores);
    memory_free(run->probabilities);
    memory_free(run->predicted);
}

void run_rewind(Run *run) {
    for (size_t i = 0; i < run->partition.learning.count; i++)
        run->order[i] = i;
    random_seed(&run->random, run->training.steps.seed);
}

double run_rate_share(const Run *run, int epoch, size_t step, size_t steps) {
    const double all = (double)steps * run->training.epochs;
    const double taken = (double)steps * epoch + (double)step;
    return fmin((taken + 1) / all / warm_up_share, 1) * (1 + cos(M_PI * taken / all)) / 2;
}

tc_status run_report_progress(const Run *run, double share) {
    const double done = (run->history->epoch_count + share) / run->training.epochs;
    if (run->watcher.progress && !run->watcher.progress(run->watcher.context, done, run->history))
        return FAIL(TC_CANCELLED, "training was stopped after %d epochs",
                    run->history->epoch_count);
    return TC_OK;
}

/* Replaces the history's report with one on these scores. */
static tc_status judge(Run *run, const float *scores) {
    const tc_examples *held = &run->partition.validation;
    TRY(classifier_decide(run->classifier, scores, held->count, run->probabilities,
                          run->predicted));
    tc_report_destroy(run->history->validation);
    return tc_report_create(&(tc_outcomes){held->count, run->classifier->info.class_count,
                                           held->labels, run->predicted, run->probabilities},
                            &run->history->validation);
}

tc_status run_close_epoch(Run *run, double loss, bool *is_best) {
    tc_history *history = run->history;
    const size_t held = run->partition.validation.count;
    tc_epoch epoch = {loss, NAN, NAN, NAN};
    if (held > 0) {
        TRY(judge(run, run->scores));
        const tc_report *report = history->validation;
        epoch = (tc_epoch){loss, report->loss, report->accuracy, report->auc};
        if (report->loss < run->least_loss) {
            run->least_loss = report->loss;
            run->tolerable_loss = report->loss + report->loss_error;
        }
    }
    /* A few hundred images cannot rank close epochs, and the later one is the more settled. */
    *is_best = held == 0 || cluster_size(run->training.cluster) > 1 ||
               epoch.validation_loss <= run->tolerable_loss;
    if (*is_best) {
        history->best = history->epoch_count;
        memcpy(run->best_scores, run->scores,
               held * run->classifier->info.class_count * sizeof(float));
    }
    history->epochs[history->epoch_count++] = epoch;
    return TC_OK;
}

static void choose_thresholds(tc_classifier *classifier, const tc_report *report,
                              double sensitivity) {
    tc_operating_point *points = classifier->thresholds;
    for (int i = 0; i < report->classes; i++)
        points[i] = tc_point_for_sensitivity(&report->by_class[i], sensitivity);
    if (report->classes == 2) {
        const tc_operating_point positive = points[classifier->info.positive];
        points[1 - classifier->info.positive] = (tc_operating_point){
            1 - positive.threshold, positive.specificity, positive.sensitivity};
    }
    classifier->info.thresholds = points;
}

static tc_status train(Run *run, const tc_training_set *set) {
    TRY(start(run, set));
    run->classifier->info.thresholds = NULL;
    const tc_status status =
        run->training.is_per_image ? descend_per_image(run) : descend_in_batches(run);
    if (status == TC_DIVERGED)
        return FAIL(status, "epoch %d: %s", run->history->epoch_count + 1, tc_error_message());
    TRY(status);
    if (run->partition.validation.count == 0)
        return TC_OK;
    TRY(judge(run, run->best_scores));
    if (run->training.sensitivity == 0)
        return TC_OK;
    choose_thresholds(run->classifier, run->history->validation, run->training.sensitivity);
    return judge(run, run->best_scores);
}

tc_status tc_training_check(const tc_training *training) {
    REQUIRE(training->epochs >= 1 && training->epochs <= MOST_EPOCHS,
            "the epochs must number from 1 to %d", MOST_EPOCHS);
    REQUIRE(training->rounds >= 0 && training->rounds <= MOST_EPOCHS,
            "the rounds must number from 1 to %d", MOST_EPOCHS);
    REQUIRE(training->rate > 0 && isfinite(training->rate), "the rate must be above 0");
    REQUIRE(!training->is_per_image || (training->first_rate > 0 && isfinite(training->first_rate)),
            "the first layer's rate must be above 0");
    REQUIRE(training->validation >= 0 && training->validation < 1,
            "the validation share must be at least 0 and below 1, such as 0.1");
    REQUIRE(training->sensitivity >= 0 && training->sensitivity <= 1,
            "the sensitivity must be from 0 to 1, such as 0.95");
    REQUIRE(training->sensitivity == 0 || training->validation > 0,
            "thresholds for a sensitivity are chosen on validation pictures, so some are needed");
    return TC_OK;
}

/* The backward pass is about twice the forward pass. */
double tc_training_work(const tc_classifier *classifier, const tc_training *training,
                        size_t count) {
    return 3 * tc_net_describe(classifier->info.net)->work * (double)count * training->epochs;
}

tc_status tc_classifier_train(tc_classifier *classifier, tc_device *device,
                              const tc_training_set *set, const tc_training *training,
                              const tc_watcher *watcher, tc_history **history) {
    if (history)
        *history = NULL;
    TRY(tc_training_check(training));
    REQUIRE(set->count > 0, "there are no images to train on");
    Run run = {
        .classifier = classifier, .device = device, .training = *training, .least_loss = INFINITY};
    if (watcher)
        run.watcher = *watcher;
    const tc_status status = train(&run, set);
    if (status == TC_OK && history) {
        *history = run.history;
        run.history = NULL;
    }
    finish(&run);
    return status;
}

void tc_history_destroy(tc_history *history) {
    if (!history)
        return;
    memory_free(history->epochs);
    memory_free(history->held_out);
    tc_report_destroy(history->validation);
    memory_free(history);
}
