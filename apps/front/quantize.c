#include <stdio.h>

#include "common/output.h"
#include "common/progress.h"
#include "common/report.h"
#include "core/memory.h"
#include "front/job.h"

static const char *output_path;

/* Calibration needs no labels, so any folder of pictures will do. */
static tc_status list_pictures(Job *job, const char *folder) {
    const tc_status status = job_open_dataset(job, folder);
    if (dataset_options.table || (status != TC_OK && status != TC_BAD_DATA))
        return status;
    const tc_files *files = status == TC_OK ? job->dataset->files : NULL;
    if (files &&
        job_knows_classes(job, (const char *const *)files->class_names, files->class_count))
        return TC_OK;
    tc_dataset_destroy(job->dataset);
    TRY(ALLOCATE(job->dataset, 1));
    TRY(tc_files_list(folder, true, (tc_listener){0}, &job->dataset->files));
    if (job->dataset->files->count == 0)
        return FAIL(TC_BAD_DATA, "%s: has no pictures", folder);
    command_say("%s has no folders named for the model's classes, so all its pictures are used, "
                "and accuracy is not measured",
                folder);
    return TC_OK;
}

static json_t *side_as_json(const tc_report *report, const tc_classifier_info *info) {
    return report ? report_as_json(&(Findings){report, info->classes, info->positive, NULL}) : NULL;
}

static tc_status report(const Job *job) {
    const tc_quantization *result = job->quantization;
    const tc_classifier_info *info = tc_classifier_describe(result->classifier);
    const tc_report *before = result->before;
    const tc_report *after = result->after;
    if (shared_options.json)
        return output_json(
            json_pack("{so sI sI sI sf sf so? so?}", "model", output_text(output_path),
                      "calibrated", (json_int_t)result->calibrated, "count",
                      (json_int_t)result->count, "unreadable", (json_int_t)job->reading.unreadable,
                      "agreement", result->agreement, "largest_change", result->largest_change,
                      "float", side_as_json(before, info), "int8", side_as_json(after, info)));
    progress_erase();
    printf("Wrote %s, calibrated on %zu pictures.\n", output_path, result->calibrated);
    printf("Agreement of float and int8: %.2f %% of %zu labels. No probability moves by more than "
           "%.4f.\n",
           100 * result->agreement, result->count, result->largest_change);
    if (before) {
        printf("\n%-18s %8s %8s\n", "", "float", "int8");
        printf("%-18s %8.4f %8.4f\n", "accuracy", before->accuracy, after->accuracy);
        printf("%-18s %8.4f %8.4f\n", "balanced accuracy", before->balanced_accuracy,
               after->balanced_accuracy);
        if (before->auc >= 0) /* one class alone has none */
            printf("%-18s %8.4f %8.4f\n", "AUC", before->auc, after->auc);
    }
    return TC_OK;
}

static tc_status quantize(const char *const *operands, size_t count) {
    (void)count;
    DECLARE_JOB(job);
    REQUIRE(output_path, "expected -o MODEL8, the file to write");
    TRY(job_load_float_model(&job, operands[0]));
    TRY(list_pictures(&job, operands[1]));
    const tc_files *files = job.dataset->files;
    TRY(job_check_output(output_path, operands[0], files));
    const tc_net_info *net = tc_net_describe(tc_classifier_describe(job.classifier)->net);
    TRY(options_open_device(net->work * (double)files->count, &job.device));
    const tc_status status =
        tc_quantize(job.classifier, job.device, files, &job.reading, &job.quantization);
    if (status == TC_INVALID)
        return FAIL(TC_BAD_DATA, "%s: %s", operands[0], tc_error_message());
    TRY(status);
    TRY(tc_classifier_save(job.quantization->classifier, output_path));
    TRY(report(&job));
    return job_conclude(&job, "the model was made from the others, and saved");
}

static struct poptOption options[] = {OPTION_OUTPUT(&output_path, "the model to write", "MODEL8"),
                                      JSON_OPTION, OPTION_TABLE(label_option_table, "Labels:"),
                                      DEVICE_OPTIONS, POPT_TABLEEND};

const Verb quantize_verb = {.name = "quantize",
                            .operands = "MODEL DIR -o MODEL8",
                            .summary = "Make an int8 model, calibrated on the pictures in DIR.",
                            .least = 2,
                            .most = 2,
                            .options = options,
                            .run = quantize};
