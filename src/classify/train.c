/* A training run: epochs of shuffled steps, each judged on the validation images. */
#include <math.h>
#include <string.h>

#include "classify/partition.h"
#include "core/memory.h"
#include "core/random.h"
#include "net/net.h"

enum {
    MOST_EPOCHS = 1000000,
    DEFAULT_BATCH = 32
};

static const double warm_up_share = 0.03;

typedef struct Run {
    tc_classifier *classifier;
    tc_device *device;
    tc_training training;
    tc_watcher watcher;
    tc_history *history;
    Partition partition;
    tc_trainer *trainer;
    tc_net *latest; /* the weights after the latest epoch; the classifier has the best */
    Random random;
    size_t *order;
    /* What was made of the validation images. */
    float *scores, *best_scores;
    double *probabilities;
    int *predicted;
    double least_loss, tolerable_loss; /* so far, and that plus its standard error */
} Run;

static size_t count_label(const tc_examples *examples, int label) {
    size_t count = 0;
    for (size_t i = 0; i < examples->count; i++)
        count += examples->labels[i] == label;
    return count;
}

/* Weighs the classes so that each counts equally, and tells of those that a side lacks. */
static tc_status weigh_classes(const Run *run, float *weights) {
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
        weights[i] =
            count ? (float)partition->learning.count / (float)(count * info->class_count) : 1;
    }
    return TC_OK;
}

static tc_status start(Run *run, const tc_training_set *set) {
    const tc_classifier_info *info = &run->classifier->info;
    TRY(ALLOCATE(run->history, 1));
    TRY(ALLOCATE(run->history->epochs, run->training.epochs));
    TRY(ALLOCATE(run->history->held_out, set->count));
    TRY(partition_make(run->classifier, set, &run->training, run->watcher.listener,
                       run->history->held_out, &run->partition));
    const size_t count = run->partition.learning.count;
    const size_t held = run->partition.validation.count;
    TRY(ALLOCATE(run->scores, held * info->class_count));
    TRY(ALLOCATE(run->best_scores, held * info->class_count));
    TRY(ALLOCATE(run->probabilities, held * info->class_count));
    TRY(ALLOCATE(run->predicted, held));
    TRY(ALLOCATE(run->order, count));
    for (size_t i = 0; i < count; i++)
        run->order[i] = i;
    random_seed(&run->random, run->training.steps.seed);
    TRY(net_copy_layout(info->net, &run->latest));

    float weights[TC_MOST_CLASSES];
    TRY(weigh_classes(run, weights));
    size_t *batch = &run->training.steps.batch;
    *batch = *batch ? *batch : DEFAULT_BATCH;
    *batch = *batch < count ? *batch : count;
    tc_trainer_options steps = run->training.steps;
    steps.class_weights = steps.class_weights ? steps.class_weights : weights;
    return tc_trainer_create(run->device, info->net, &run->partition.learning, &steps,
                             &run->trainer);
}

static void finish(Run *run) {
    tc_trainer_destroy(run->trainer);
    tc_net_destroy(run->latest);
    tc_history_destroy(run->history);
    memory_free(run->partition.labels);
    memory_free(run->order);
    memory_free(run->scores);
    memory_free(run->best_scores);
    memory_free(run->probabilities);
    memory_free(run->predicted);
}

static tc_status report_progress(const Run *run, double done) {
    if (run->watcher.progress && !run->watcher.progress(run->watcher.context, done, run->history))
        return FAIL(TC_CANCELLED, "training was stopped after %d epochs",
                    run->history->epoch_count);
    return TC_OK;
}

static tc_status take_steps(Run *run) {
    const size_t count = run->partition.learning.count;
    const size_t steps = (count - 1) / run->training.steps.batch + 1;
    const double all_steps = (double)steps * run->training.epochs;
    random_shuffle(&run->random, run->order, count);
    for (size_t step = 0; step < steps; step++) {
        /* Batches differ by one image at most, since a short last batch would be a noisy step. */
        const size_t first = (size_t)((uint64_t)step * count / steps);
        const size_t end = (size_t)((uint64_t)(step + 1) * count / steps);
        const double taken = (double)steps * run->history->epoch_count + (double)step;
        const double done = (taken + 1) / all_steps;
        const double rate = run->training.rate * fmin(done / warm_up_share, 1) *
                            (1 + cos(M_PI * taken / all_steps)) / 2;
        TRY(tc_trainer_step(run->trainer, run->order + first, end - first, (float)rate));
        TRY(report_progress(run, done));
    }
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

static tc_status validate(Run *run, tc_epoch *epoch) {
    const tc_examples *held = &run->partition.validation;
    tc_runner *runner;
    TRY(tc_runner_create(run->device, run->latest, NULL, &runner));
    const tc_status status = tc_runner_score(runner, held->images, held->count, run->scores);
    tc_runner_destroy(runner);
    TRY(status);
    TRY(judge(run, run->scores));
    const tc_report *report = run->history->validation;
    *epoch = (tc_epoch){epoch->loss, report->loss, report->accuracy, report->auc};
    if (report->loss < run->least_loss) {
        run->least_loss = report->loss;
        run->tolerable_loss = report->loss + report->loss_error;
    }
    return TC_OK;
}

static tc_status run_epoch(Run *run) {
    tc_history *history = run->history;
    tc_epoch epoch = {.validation_loss = NAN, .accuracy = NAN, .auc = NAN};
    TRY(take_steps(run));
    TRY(tc_trainer_loss(run->trainer, &epoch.loss));
    TRY(tc_trainer_fetch(run->trainer, run->latest));
    if (run->partition.validation.count > 0)
        TRY(validate(run, &epoch));

    history->epochs[history->epoch_count] = epoch;
    /* A few hundred images cannot rank close epochs, and the later one is the more settled. */
    if (run->partition.validation.count == 0 || epoch.validation_loss <= run->tolerable_loss) {
        history->best = history->epoch_count;
        const tc_classifier_info *info = &run->classifier->info;
        memcpy(tc_net_weights(info->net), tc_net_weights(run->latest),
               tc_net_describe(info->net)->weight_count * sizeof(float));
        memcpy(run->best_scores, run->scores,
               run->partition.validation.count * info->class_count * sizeof(float));
    }
    history->epoch_count++;
    return report_progress(run, (double)history->epoch_count / run->training.epochs);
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
    while (run->history->epoch_count < run->training.epochs) {
        const tc_status status = run_epoch(run);
        if (status == TC_DIVERGED)
            return FAIL(status, "epoch %d: %s", run->history->epoch_count + 1, tc_error_message());
        TRY(status);
    }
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
    REQUIRE(training->rate > 0 && isfinite(training->rate), "the rate must be above 0");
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
