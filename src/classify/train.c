/* The start and the end of a training run: the split, the classes' weights and the thresholds. */
#include <math.h>

#include "classify/federation.h"
#include "classify/run.h"
#include "cluster/cluster.h"
#include "core/memory.h"

enum {
    MOST_EPOCHS = 1000000
};

typedef struct Census {
    double learning[TC_MOST_CLASSES], validation[TC_MOST_CLASSES];
} Census;

static void take_census(const Partition *partition, Census *census) {
    *census = (Census){0};
    for (size_t i = 0; i < partition->learning.count; i++)
        census->learning[partition->learning.labels[i]]++;
    for (size_t i = 0; i < partition->validation.count; i++)
        census->validation[partition->validation.labels[i]]++;
}

/* Weighs the classes so that each counts equally, and tells of those that a side lacks. */
static tc_status weigh_classes(Run *run) {
    const float *given = run->training.steps.class_weights;
    const tc_classifier_info *info = &run->classifier->info;
    Census own;
    take_census(&run->partition, &own);
    Census all = own; /* the sites' together */
    TRY(cluster_reduce(run->training.cluster, all.learning, info->class_count, TC_SUM_DOUBLES));
    TRY(cluster_reduce(run->training.cluster, all.validation, info->class_count, TC_SUM_DOUBLES));
    /* Per-image descent folds the weights into the model, which must be the same at every site. */
    const double *counts = run->training.is_per_image ? all.learning : own.learning;
    double total = 0;
    for (int i = 0; i < info->class_count; i++)
        total += counts[i];
    for (int i = 0; i < info->class_count; i++) {
        if (run->training.sensitivity > 0 && all.validation[i] == 0)
            return FAIL(TC_BAD_DATA,
                        "thresholds need validation pictures of every class, but %s has too few "
                        "pictures or groups to spare one",
                        info->classes[i]);
        if (all.learning[i] == 0)
            listener_tell(run->watcher.listener, "class %s has no pictures", info->classes[i]);
        else if (run->training.validation > 0 && all.validation[i] == 0)
            listener_tell(run->watcher.listener,
                          "class %s has too few pictures or groups to spare one for validation",
                          info->classes[i]);
        run->lacks_a_class |= own.learning[i] == 0 && all.learning[i] > 0;
        const float balancing =
            counts[i] > 0 ? (float)total / (float)(counts[i] * info->class_count) : 1;
        run->class_weights[i] = given ? given[i] : balancing;
    }
    return TC_OK;
}

static tc_status divide_images(Run *run, const tc_training_set *set) {
    tc_classifier *classifier = run->classifier;
    TRY(ALLOCATE(run->history, 1));
    TRY(ALLOCATE(run->history->epochs, run->training.epochs));
    TRY(ALLOCATE(run->history->held_out, set->count));
    TRY(federation_begin(classifier, &run->training, set->count, &run->share));
    classifier->origin = federation_origin(classifier);
    classifier->info.pictures = (uint64_t)llround((double)set->count / run->share);
    classifier->info.thresholds = NULL;
    TRY(partition_make(classifier, set, &run->training, run->share, run->watcher.listener,
                       run->history->held_out, &run->partition));
    const size_t held = run->partition.validation.count;
    TRY(ALLOCATE(run->scores, held * classifier->info.class_count));
    TRY(ALLOCATE(run->probabilities, held * classifier->info.class_count));
    return ALLOCATE(run->predicted, held);
}

static tc_status begin_descent(Run *run) {
    TRY(ALLOCATE(run->order, run->partition.learning.count));
    for (size_t i = 0; i < run->partition.learning.count; i++)
        run->order[i] = i;
    random_seed(&run->random, run->training.steps.seed);
    run_shuffle(run);

    TRY(run->descent->begin(run));
    TRY(ALLOCATE(run->best, run->size.weights));
    run->rounds = run->steps;
    if (cluster_size(run->training.cluster) == 1)
        return TC_OK;
    if (run->lacks_a_class && !run->training.is_per_image &&
        run->training.steps.optimizer == TC_ADAM)
        listener_tell(run->watcher.listener, "warning: this site lacks a class, so Adam is likely "
                                             "to learn a poor model; use plain descent");
    TRY(federation_plan(&run->training, run->partition.learning.count, run->lacks_a_class,
                        &run->steps, &run->rounds));
    TRY(ALLOCATE(run->agreed, run->size.whole));
    return run->descent->fetch(run, run->agreed, true);
}

static tc_status set_up(Run *run, const tc_training_set *set) {
    TRY(divide_images(run, set));
    TRY(weigh_classes(run));
    return begin_descent(run);
}

tc_status tc_training_begin(tc_classifier *classifier, tc_device *device,
                            const tc_training_set *set, const tc_training *training,
                            const tc_watcher *watcher, tc_training_run **run) {
    *run = NULL;
    TRY(tc_training_check(training));
    REQUIRE(set->count > 0, "there are no images to train on");
    TRY(ALLOCATE(*run, 1));
    **run = (Run){.classifier = classifier,
                  .device = device,
                  .training = *training,
                  .watcher = watcher ? *watcher : (tc_watcher){0},
                  .descent = training->is_per_image ? &descent_per_image : &descent_in_batches,
                  .record = {INFINITY, INFINITY}};
    const tc_status status = set_up(*run, set);
    if (status != TC_OK) {
        tc_training_run_destroy(*run);
        *run = NULL;
    }
    return status;
}

void tc_training_run_destroy(tc_training_run *run) {
    if (!run)
        return;
    if (run->engine)
        run->descent->release(run->engine);
    tc_history_destroy(run->history);
    memory_free(run->partition.labels);
    memory_free(run->order);
    memory_free(run->best);
    memory_free(run->agreed);
    memory_free(run->scores);
    memory_free(run->probabilities);
    memory_free(run->predicted);
    memory_free(run);
}

const tc_history *tc_training_history(const tc_training_run *run) {
    return run->history;
}

static tc_status choose_thresholds(const Run *run) {
    tc_classifier *classifier = run->classifier;
    const tc_examples *held = &run->partition.validation;
    const int classes = classifier->info.class_count;
    const tc_outcomes own = {held->count, classes, held->labels, run->predicted,
                             run->probabilities};
    const double sensitivity = run->training.sensitivity;
    tc_operating_point *points = classifier->thresholds;
    for (int i = 0; i < classes; i++)
        if (run->agreed)
            TRY(federation_find_point(run->training.cluster, &own, i, sensitivity, &points[i]));
        else
            points[i] =
                tc_point_for_sensitivity(&run->history->validation->by_class[i], sensitivity);
    if (classes == 2) {
        const tc_operating_point positive = points[classifier->info.positive];
        points[1 - classifier->info.positive] = (tc_operating_point){
            1 - positive.threshold, positive.specificity, positive.sensitivity};
    }
    classifier->info.thresholds = points;
    return TC_OK;
}

tc_status tc_training_finish(tc_training_run *run) {
    REQUIRE(run->phase == RUN_READY, "the run has been taken already");
    run->phase = RUN_UNDER_WAY;
    const tc_status status = run_epochs(run);
    if (status != TC_CANCELLED)
        run->phase = RUN_OVER;
    if (status == TC_DIVERGED)
        return FAIL(status, "epoch %d: %s", run->history->epoch_count + 1, tc_error_message());
    TRY(status);
    TRY(run_keep_best(run));
    if (run->training.sensitivity == 0)
        return TC_OK;
    TRY(choose_thresholds(run));
    return run_judge(run);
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

/* Per-image descent needs room for little but the weights, beside which images are read quickly. */
tc_status tc_training_check_room(const tc_classifier *classifier, tc_device *device,
                                 const tc_training *training) {
    if (training->is_per_image)
        return TC_OK;
    AUTO_FREE float *blank = NULL;
    TRY(ALLOCATE(blank, classifier->info.image_size));
    tc_trainer_options options = training->steps;
    options.batch = 1;
    tc_trainer *trainer;
    TRY(tc_trainer_create(device, classifier->info.net, &(tc_examples){blank, &(int){0}, 1},
                          &options, &trainer));
    tc_trainer_destroy(trainer);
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
    Run *run;
    TRY(tc_training_begin(classifier, device, set, training, watcher, &run));
    tc_status status = tc_training_finish(run);
    if (status == TC_CANCELLED && run->history->epoch_count > 0) {
        const tc_status kept = run_keep_best(run);
        status = kept == TC_OK ? status : kept;
    }
    if (status == TC_OK && history) {
        *history = run->history;
        run->history = NULL;
    }
    tc_training_run_destroy(run);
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
