#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cluster/cluster.h"
#include "common/checkpoint.h"
#include "common/output.h"
#include "common/progress.h"
#include "common/report.h"
#include "core/clock.h"
#include "core/file.h"
#include "core/memory.h"
#include "front/job.h"
#include "front/settings.h"
#include "metrics/classes.h"
#include "ranks/ranks.h"
#include "tercet/plot.h"

static const char *output_path, *start_path, *positive_name, *plot_folder, *further_classes;
static int rounds;

static bool is_among(const char *name, const char *const *words) {
    while (*words && strcasecmp(name, *words) != 0)
        words++;
    return *words != NULL;
}

/* Public sets come as train/ and test/, and it is easy to name the folder above them. */
static tc_status check_not_split(const tc_files *files, const char *folder) {
    static const char *const trains[] = {"train", "training", NULL};
    static const char *const tests[] = {"test", "testing", "val", "valid", "validation", NULL};
    const char *train = NULL;
    bool has_test = false;
    for (int i = 0; i < files->class_count; i++) {
        const char *name = files->class_names[i];
        train = is_among(name, trains) ? name : train;
        has_test |= is_among(name, tests);
    }
    if (train && has_test && !dataset_options.table)
        return FAIL(TC_BAD_DATA, "%s: its folders are splits, not classes; give its folder %s",
                    folder, train);
    return TC_OK;
}

/* Those of the pictures, of --classes, and of the other ranks. */
static tc_status gather_classes(const tc_files *files, tc_names *all) {
    const char *names[2 * TC_MOST_CLASSES];
    int count = files->class_count;
    memcpy(names, files->class_names, count * sizeof *names);
    AUTO_FREE char *list = memory_printf("%s", further_classes ? further_classes : "");
    if (!list)
        return TC_OUT_OF_MEMORY;
    char *rest;
    for (char *name = strtok_r(list, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
        REQUIRE(count < 2 * TC_MOST_CLASSES, "--classes names too many");
        names[count++] = name + strspn(name, " ");
    }
    TRY(tc_cluster_unite_names(ranks_cluster(), names, count, all));
    return classes_check_distinct(all->names, all->count);
}

/* Leaves the job with a classifier for its pictures' classes. */
static tc_status make_classifier(Job *job, const char *folder, tc_recipe *recipe) {
    __attribute__((cleanup(tc_names_clear))) tc_names all = {0};
    TRY(gather_classes(job->dataset->files, &all));
    const char *const *classes = all.names;
    const uint64_t seed = recipe->training.steps.seed;
    if (job->classifier && job_knows_classes(job, classes, all.count))
        return TC_OK;
    if (all.count < 2)
        return FAIL(TC_BAD_DATA, "%s: has only one class, %s, and training needs two or more",
                    folder, classes[0]);
    if (!job->classifier) {
        bool has_ct;
        TRY(tc_dataset_has_ct(job->dataset, &has_ct));
        if (has_ct)
            settings_suit_ct(&recipe->design);
        return tc_classifier_create(&recipe->design, classes, all.count, seed, &job->classifier);
    }
    command_say("%s has other classes, so its last layer starts afresh", start_path);
    tc_classifier *start = job->classifier;
    const tc_status status = tc_classifier_adapt(start, classes, all.count, seed, &job->classifier);
    tc_classifier_destroy(start);
    return status;
}

static void describe_job(const Job *job, const tc_training *training) {
    const tc_classifier_info *info = tc_classifier_describe(job->classifier);
    const tc_net_info *net = tc_net_describe(info->net);
    command_say("%zu pictures, as %dx%dx%d, for a net of %zu weights", job->set->count,
                net->input.width, net->input.height, net->input.channels, net->weight_count);
    size_t counts[TC_MOST_CLASSES] = {0};
    for (size_t i = 0; i < job->set->count; i++)
        counts[job->set->labels[i]]++;
    for (int i = 0; i < info->class_count; i++)
        command_say("class %s has %zu%s", info->classes[i], counts[i],
                    i == info->positive ? ", and is the positive one" : "");
    if (job->dataset->groups)
        command_say("%zu groups, none divided by the validation split", job->dataset->group_count);
    if (info->window.width > 0)
        command_say("CT is windowed at level %g, width %g", info->window.level, info->window.width);
    if (training->sensitivity > 0 && info->positive < 0)
        command_say("labels will follow a threshold only if --positive names its class");
}

typedef struct Watch {
    int epochs, epochs_shown;
} Watch;

static bool show_training(void *context, double done, const tc_history *history) {
    Watch *watch = context;
    if (!ranks_is_first())
        return checkpoint_may_go_on();
    if (history->epoch_count > watch->epochs_shown) {
        const tc_epoch *epoch = &history->epochs[watch->epochs_shown++];
        progress_erase();
        fprintf(stderr, "epoch %d/%d: loss %.4f", history->epoch_count, watch->epochs, epoch->loss);
        if (!isnan(epoch->validation_loss))
            fprintf(stderr, "; validation loss %.4f, accuracy %.4f, AUC %.4f",
                    epoch->validation_loss, epoch->accuracy, epoch->auc);
        fputc('\n', stderr);
    }
    progress_show("training", done);
    checkpoint_offer();
    return checkpoint_may_go_on();
}

static tc_status save_checkpoint(const void *job, const char *path) {
    return tc_training_save(((const Job *)job)->run, path);
}

static tc_status run_training(Job *job, const tc_training *training) {
    Watch watch = {.epochs = training->epochs};
    const tc_watcher watcher = {show_training, &watch, command_listener()};
    TRY(tc_training_begin(job->classifier, job->device, job->set, training, &watcher, &job->run));
    const bool resumes = ranks_is_first() && checkpoint_is_wanted(command_listener());
    TRY(tc_training_resume(job->run, resumes ? checkpoint_path() : NULL));
    const tc_history *history = tc_training_history(job->run);
    watch.epochs_shown = history->epoch_count;
    if (resumes)
        command_say("going on from %s, after %d epochs", checkpoint_path(), history->epoch_count);

    checkpoint_watch(ranks_is_first() ? save_checkpoint : NULL, job);
    const tc_status status = ranks_settle(tc_training_finish(job->run));
    if (status == TC_DIVERGED) /* it could only lead there again */
        checkpoint_remove();
    return checkpoint_conclude(status, history->epoch_count, "epochs");
}

static json_t *history_as_json(const Job *job, const Findings *findings, double seconds) {
    const tc_history *history = tc_training_history(job->run);
    json_t *epochs = json_array();
    for (const tc_epoch *e = history->epochs; e < history->epochs + history->epoch_count; e++)
        json_array_append_new(epochs,
                              json_pack("{sf so so so}", "loss", e->loss, "validation_loss",
                                        output_number(e->validation_loss), "accuracy",
                                        output_number(e->accuracy), "auc", output_number(e->auc)));
    json_t *held_out = json_array();
    for (size_t i = 0; i < job->set->count; i++)
        if (history->held_out[i])
            json_array_append_new(held_out, output_text(job->set->names[i]));
    return json_pack("{so sI sI sf si so? so so}", "model", output_text(output_path), "count",
                     (json_int_t)job->set->count, "unreadable", (json_int_t)job->reading.unreadable,
                     "seconds", seconds, "best_epoch", history->best + 1, "validation",
                     findings->report ? report_as_json(findings) : NULL, "epochs", epochs,
                     "validation_files", held_out);
}

static tc_status report(const Job *job, double seconds) {
    const tc_classifier_info *info = tc_classifier_describe(job->classifier);
    const tc_history *history = tc_training_history(job->run);
    const Findings findings = {history->validation, info->classes, info->positive,
                               info->thresholds};
    if (shared_options.json)
        return output_json(history_as_json(job, &findings, seconds));
    progress_erase();
    printf("Wrote %s, from epoch %d of %d, after %.1f s.\n", output_path, history->best + 1,
           history->epoch_count, seconds);
    if (findings.report) {
        puts("On the validation pictures:\n");
        report_print(&findings);
    }
    return TC_OK;
}

/* All sites must descend alike, so one that lacks a class decides for them. */
static tc_status suit_classes(const Job *job, tc_training *training) {
    int64_t fewest = job->dataset->files->class_count;
    TRY(cluster_reduce(ranks_cluster(), &fewest, 1, TC_LEAST_INT64S));
    if (fewest < tc_classifier_describe(job->classifier)->class_count)
        settings_suit_missing_classes(training);
    return TC_OK;
}

static tc_status prepare(Job *job, const char *folder, tc_recipe *recipe) {
    TRY(checkpoint_name(output_path));
    if (start_path)
        TRY(job_load_float_model(job, start_path));
    TRY(settings_make_recipe(job->classifier, recipe));
    REQUIRE(rounds >= 0, "--rounds must be above 0");
    recipe->training.cluster = ranks_cluster();
    recipe->training.rounds = rounds;
    TRY(job_open_dataset(job, folder));
    TRY(check_not_split(job->dataset->files, folder));
    if (ranks_is_first()) {
        TRY(job_check_output(output_path, start_path, job->dataset->files));
        TRY(job_check_output(checkpoint_path(), start_path, NULL));
    }
    TRY(make_classifier(job, folder, recipe));
    const tc_net_info *net = tc_net_describe(tc_classifier_describe(job->classifier)->net);
    if (ranks_is_first())
        TRY(file_check_room(output_path, net->weight_count * sizeof(float)));
    TRY(suit_classes(job, &recipe->training));
    REQUIRE(!positive_name || tc_classifier_set_positive(job->classifier, positive_name) == TC_OK,
            "--positive: %s", tc_error_message());
    return options_open_device(
        tc_training_work(job->classifier, &recipe->training, job->dataset->files->count),
        &job->device);
}

/* Each site has its own folder, whose name may hold its rank. */
static char *own_folder(const char *given) {
    static const char mark[] = "{rank}";
    const char *found = strstr(given, mark);
    if (!found || !ranks_cluster())
        return memory_printf("%s", given);
    return memory_printf("%.*s%d%s", (int)(found - given), given, ranks_cluster()->rank,
                         found + strlen(mark));
}

static tc_status train_as_rank(const char *const *operands, size_t count) {
    (void)count;
    const double started = clock_seconds();
    DECLARE_JOB(job);
    tc_recipe recipe;
    AUTO_FREE char *folder = own_folder(operands[0]);
    TRY(folder ? prepare(&job, folder, &recipe) : TC_OUT_OF_MEMORY);
    AUTO_FREE char *learning_path = NULL;
    AUTO_FREE char *roc_path = NULL;
    if (plot_folder && ranks_is_first()) {
        TRY(job_place_plot(plot_folder, "learning.svg", start_path, &learning_path));
        TRY(job_place_plot(plot_folder, "validation-roc.svg", start_path, &roc_path));
    }
    TRY(tc_training_check_room(job.classifier, job.device, &recipe.training));
    TRY(tc_training_set_load(job.dataset, job.classifier, &job.reading, &job.set));
    describe_job(&job, &recipe.training);
    TRY(run_training(&job, &recipe.training));
    if (!ranks_is_first())
        return job_conclude(&job, "the model was trained on the others");
    TRY(tc_classifier_save(job.classifier, output_path));
    checkpoint_remove();
    TRY(report(&job, clock_seconds() - started));

    const tc_classifier_info *info = tc_classifier_describe(job.classifier);
    const tc_history *history = tc_training_history(job.run);
    if (plot_folder)
        TRY(tc_plot_learning(history, learning_path));
    if (plot_folder && history->validation)
        TRY(tc_plot_roc(history->validation, info->classes, info->positive, roc_path));
    return job_conclude(&job, "the model was trained on the others, and saved");
}

static tc_status train(const char *const *operands, size_t count) {
    return ranks_run(train_as_rank, operands, count);
}

static struct poptOption federation_option_table[] = {
    OPTION("classes", STRING, &further_classes, "classes that only other sites have", "A,B"),
    OPTION("rounds", INT, &rounds,
           "under mpirun, averagings in each epoch (default: 1, or more if a site lacks a class)",
           "N"),
    POPT_TABLEEND};

static struct poptOption options[] = {
    OPTION_OUTPUT(&output_path, "the model to write", "MODEL"),
    OPTION("init", STRING, &start_path, "start from this model's net and weights", "MODEL"),
    OPTION("positive", STRING, &positive_name, "the class whose sensitivity matters", "CLASS"),
    OPTION("plots", STRING, &plot_folder, "draw the learning and ROC curves there", "FOLDER"),
    RESUME_OPTION,
    JSON_OPTION,
    OPTION_TABLE(label_option_table, "Labels:"),
    OPTION_TABLE(group_option_table, "The validation split:"),
    OPTION_TABLE(design_option_table, "The net:"),
    OPTION_TABLE(training_option_table, "Training:"),
    OPTION_TABLE(federation_option_table,
                 "Several sites (under mpirun, {rank} in DIR becomes the rank):"),
    DEVICE_OPTIONS,
    POPT_TABLEEND};

const Verb train_verb = {.name = "train",
                         .operands = "DIR -o MODEL",
                         .summary = "Train a model on DIR, which holds a folder for each class.",
                         .least = 1,
                         .most = 1,
                         .options = options,
                         .run = train};
