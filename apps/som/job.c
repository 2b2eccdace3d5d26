#include "job.h"

#include <stdio.h>

#include "common/output.h"
#include "common/progress.h"
#include "core/file.h"
#include "core/memory.h"
#include "ranks/ranks.h"

tc_records_options record_options;

struct poptOption label_option_table[] = {
    OPTION("label", STRING, &record_options.label_column,
           "the column of classes (default: one called label or class)", "COLUMN"),
    OPTION("labels", STRING, &record_options.label_file,
           "take the classes from this file, which has a row for each of the data's", "FILE"),
    OPTION("unlabelled", STRING, &record_options.unlabelled,
           "a label that means no class, as empty and NA do", "NAME"),
    POPT_TABLEEND};

void job_release(Job *job) {
    progress_erase();
    memory_free(job->nodes);
    memory_free(job->distances);
    tc_records_close(job->records);
    tc_som_destroy(job->som);
    tc_device_close(job->device);
}

tc_status job_open_records(Job *job, const char *const *paths, size_t count) {
    tc_device_options device;
    TRY(options_for_device(&device));
    /* Pictures need the device before their number is known, and are seldom a long job. */
    if (tc_records_are_pictures(paths[0]))
        TRY(options_open_device(1, &job->device));
    tc_records_options options = record_options;
    options.like = job->som ? &tc_som_describe(job->som)->features : NULL;
    options.device = job->device;
    options.threads = device.threads;
    options.listener = ranks_listener();
    TRY(tc_records_open(paths, count, &options, &job->records));
    job->data = tc_records_describe(job->records);
    return TC_OK;
}

tc_status job_open_device(Job *job, double searches) {
    const tc_som_info *info = tc_som_describe(job->som);
    const double work = searches * (double)job->data->rows.count * info->columns * info->nodes;
    return job->device ? TC_OK : options_open_device(work, &job->device);
}

tc_status job_open_model_and_data(Job *job, const char *const *operands, size_t count) {
    TRY(tc_som_load(operands[0], &job->som));
    const tc_som_info *info = tc_som_describe(job->som);
    if (!info->is_trained)
        command_say("warning: %s has had only %d of its %d epochs", operands[0], info->epochs_done,
                    info->design.epochs);
    if (count == 1)
        return TC_OK;
    TRY(job_open_records(job, operands + 1, count - 1));
    return job_open_device(job, 1);
}

tc_status job_map(Job *job, bool finds_errors) {
    const tc_rows *rows = &job->data->rows;
    TRY(ALLOCATE(job->nodes, rows->count));
    TRY(tc_som_map(job->som, job->device, rows, job->nodes, job->distances,
                   finds_errors ? &job->errors : NULL));
    size_t empty = 0;
    for (size_t row = 0; row < rows->count; row++)
        empty += job->nodes[row] < 0;
    const char *lack =
        job->data->features.glyph_side ? "pictures have no ink" : "rows have no values";
    if (finds_errors && empty == rows->count)
        return FAIL(TC_BAD_DATA, "%s: the %s", job->data->paths[0], lack);
    if (empty)
        command_say("%zu of the %s, and so no node", empty, lack);
    return TC_OK;
}

tc_status job_judge(Job *job) {
    if (!job->data->labels.class_count || !tc_som_describe(job->som)->labels.class_count)
        return TC_OK;
    TRY(tc_som_judge(job->som, job->nodes, job->data->rows.count, &job->data->labels, &job->score));
    if (job->score.unknown)
        command_say("%zu rows have a class that the map lacks, and count as wrong",
                    job->score.unknown);
    return TC_OK;
}

json_t *job_figures_as_json(const Job *job) {
    json_t *figures = json_pack("{sI so so sI}", "count", (json_int_t)job->errors.count,
                                "quantization_error", output_number(job->errors.quantization),
                                "topographic_error", output_number(job->errors.topographic),
                                "unreadable", (json_int_t)job->data->unreadable);
    if (job->score.count &&
        json_object_update_new(
            figures, json_pack("{sI sf sf}", "labelled", (json_int_t)job->score.count, "accuracy",
                               job->score.accuracy, "macro_f", job->score.macro_f)) != 0)
        json_decrefp(&figures);
    return figures;
}

void job_print_figures(const Job *job) {
    printf("rows                %zu\nquantization error  %.6g\ntopographic error   %.4f\n",
           job->errors.count, job->errors.quantization, job->errors.topographic);
    if (job->score.count)
        printf("labelled rows       %zu\naccuracy            %.4f\nmacro-F             %.4f\n",
               job->score.count, job->score.accuracy, job->score.macro_f);
}

tc_status job_check_output(const Job *job, const char *output, const char *other_input) {
    TRY(output_check_writable(output));
    TRY(file_check_distinct(output, other_input));
    TRY(file_check_distinct(output, record_options.label_file));
    for (size_t i = 0; job->data && i < job->data->file_count; i++)
        TRY(file_check_distinct(output, job->data->paths[i]));
    return TC_OK;
}

tc_status job_conclude(const Job *job) {
    const size_t count = job->data ? job->data->unreadable : 0;
    if (count == 0)
        return TC_OK;
    return FAIL(TC_BAD_DATA, "%zu picture%s could not be read; the results are for the others",
                count, count == 1 ? "" : "s");
}
