#include "front/job.h"

#include <string.h>

#include "common/output.h"
#include "common/progress.h"
#include "core/memory.h"

const Front *front;

tc_dataset_options dataset_options;

struct poptOption label_option_table[] = {
    OPTION("labels", STRING, &dataset_options.table,
           "take the classes from this table, not from the folders' names", "CSV"),
    OPTION("file-column", STRING, &dataset_options.file_column,
           "its column of pictures (default: the one that names them)", "NAME"),
    OPTION("label-column", STRING, &dataset_options.label_column,
           "its column of classes (default: label, class or the like)", "NAME"),
    POPT_TABLEEND};

struct poptOption group_option_table[] = {
    OPTION("group", STRING, &dataset_options.group_pattern,
           "pictures whose names match alike, such as one patient's, are never divided", "REGEX"),
    OPTION("group-column", STRING, &dataset_options.group_column,
           "the same, by a column of the --labels table", "NAME"),
    POPT_TABLEEND};

int front_main(const Front *chosen, int argc, char **argv) {
    static const Verb *const verbs[] = {&train_verb, &predict_verb, &evaluate_verb, &average_verb,
                                        NULL};
    front = chosen;
    return command_main(&(Program){front->name, front->summary, verbs}, argc, argv);
}

static bool show_reading(void *context, double done, const tc_history *history) {
    (void)context;
    (void)history;
    progress_show("reading", done);
    return true;
}

Job job_start(void) {
    return (Job){.reading = {.threads = shared_options.threads,
                             .watcher = {show_reading, NULL, command_listener()}}};
}

void job_release(Job *job) {
    progress_erase();
    tc_evaluation_destroy(job->evaluation);
    tc_history_destroy(job->history);
    tc_training_set_destroy(job->set);
    tc_predictor_destroy(job->predictor);
    tc_device_close(job->device);
    tc_classifier_destroy(job->classifier);
    tc_dataset_destroy(job->dataset);
}

tc_status job_load_model(Job *job, const char *path) {
    TRY(tc_classifier_load(path, &job->classifier));
    const char *app = tc_classifier_describe(job->classifier)->app;
    if (*app && strcmp(app, front->name) != 0)
        return FAIL(TC_BAD_DATA, "%s: the model is for %s, not %s", path, app, front->name);
    return TC_OK;
}

tc_status job_open_dataset(Job *job, const char *folder) {
    dataset_options.listener = command_listener();
    return tc_dataset_open(folder, &dataset_options, &job->dataset);
}

tc_status job_open_predictor(Job *job, size_t count) {
    const tc_net *net = tc_classifier_describe(job->classifier)->net;
    TRY(options_open_device(tc_net_describe(net)->work * (double)count, &job->device));
    return tc_predictor_create(job->device, job->classifier,
                               tc_batch_for_files(job->classifier, count), &job->predictor);
}

tc_status job_place_plot(const char *folder, const char *name, char **path) {
    TRY(output_make_folder(folder));
    *path = memory_printf("%s/%s", folder, name);
    return *path ? output_check_writable(*path) : TC_OUT_OF_MEMORY;
}

tc_status job_conclude(const Job *job, const char *what_became_of_the_rest) {
    const size_t count = job->reading.unreadable;
    if (count == 0)
        return TC_OK;
    return FAIL(TC_BAD_DATA, "%zu input%s could not be read; %s", count, count == 1 ? "" : "s",
                what_became_of_the_rest);
}
