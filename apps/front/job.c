#include "front/job.h"

#include <string.h>

#include "common/output.h"
#include "common/progress.h"
#include "core/file.h"
#include "core/memory.h"
#include "ranks/ranks.h"

const Front *front;
const char *job_precision;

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
    static const Verb *const verbs[] = {
        &train_verb,    &predict_verb, &evaluate_verb, &average_verb,
        &quantize_verb, &export_verb,  &import_verb,   NULL};
    front = chosen;
    return ranks_main(&(Program){front->name, front->summary, verbs}, argc, argv);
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
    tc_quantization_destroy(job->quantization);
    tc_evaluation_destroy(job->evaluation);
    tc_training_run_destroy(job->run);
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

tc_status job_load_float_model(Job *job, const char *path) {
    TRY(job_load_model(job, path));
    if (tc_net_describe(tc_classifier_describe(job->classifier)->net)->is_int8)
        return FAIL(TC_BAD_DATA, "%s: the model is int8; give the one that it was made from", path);
    return TC_OK;
}

tc_status job_open_dataset(Job *job, const char *folder) {
    dataset_options.listener = command_listener();
    return tc_dataset_open(folder, &dataset_options, &job->dataset);
}

bool job_knows_classes(const Job *job, const char *const *classes, int count) {
    int index;
    for (int i = 0; i < count; i++)
        if (tc_classifier_find(job->classifier, classes[i], &index) != TC_OK)
            return false;
    return true;
}

static tc_status read_precision(bool is_int8, bool *uses_fp16) {
    enum {
        FP32,
        FP16,
        INT8
    };
    static const char *const names[] = {[FP32] = "fp32", [FP16] = "fp16", [INT8] = "int8", NULL};
    int index = is_int8 ? INT8 : FP32;
    if (job_precision)
        TRY(command_choose("precision", job_precision, names, &index));
    REQUIRE(is_int8 == (index == INT8), "--precision %s: %s", names[index],
            is_int8 ? "the model is int8" : "make an int8 model with quantize first");
    *uses_fp16 = index == FP16;
    return TC_OK;
}

tc_status job_open_predictor(Job *job, size_t count) {
    const tc_net_info *net = tc_net_describe(tc_classifier_describe(job->classifier)->net);
    tc_runner_options options = {.batch = tc_batch_for_files(job->classifier, count)};
    TRY(read_precision(net->is_int8, &options.uses_fp16));
    /* Only a GPU has half precision, so then one is sought however small the job. */
    TRY(options_open_device(options.uses_fp16 ? 0 : net->work * (double)count, &job->device));
    return tc_predictor_create_with(job->device, job->classifier, &options, &job->predictor);
}

tc_status job_check_output(const char *path, const char *model, const tc_files *files) {
    REQUIRE(path, "expected -o and the file to write");
    TRY(output_check_writable(path));
    TRY(file_check_distinct(path, model));
    TRY(file_check_distinct(path, dataset_options.table));
    for (size_t i = 0; files && i < files->count; i++)
        TRY(file_check_distinct(path, files->paths[i]));
    return TC_OK;
}

tc_status job_place_plot(const char *folder, const char *name, const char *model, char **path) {
    TRY(output_make_folder(folder));
    *path = memory_printf("%s/%s", folder, name);
    return *path ? job_check_output(*path, model, NULL) : TC_OUT_OF_MEMORY;
}

tc_status job_conclude(const Job *job, const char *what_became_of_the_rest) {
    const size_t count = job->reading.unreadable;
    if (count == 0)
        return TC_OK;
    return FAIL(TC_BAD_DATA, "%zu input%s could not be read; %s", count, count == 1 ? "" : "s",
                what_became_of_the_rest);
}
