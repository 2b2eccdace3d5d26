#include "common/output.h"
#include "common/report.h"
#include "core/memory.h"
#include "front/job.h"
#include "tercet/plot.h"

static const char *plot_folder;

static tc_status evaluate(const char *const *operands, size_t count) {
    (void)count;
    DECLARE_JOB(job);
    TRY(job_load_model(&job, operands[0]));
    TRY(job_open_dataset(&job, operands[1]));
    AUTO_FREE char *roc_path = NULL;
    if (plot_folder)
        TRY(job_place_plot(plot_folder, "roc.svg", operands[0], &roc_path));
    TRY(job_open_predictor(&job, job.dataset->files->count));
    TRY(tc_evaluate(job.predictor, job.dataset, &job.reading, &job.evaluation));

    const tc_classifier_info *info = tc_classifier_describe(job.classifier);
    const Findings findings = {job.evaluation->report, info->classes, info->positive,
                               job.evaluation->thresholds};
    if (shared_options.json) {
        json_t *object = report_as_json(&findings);
        json_object_update_new(
            object, json_pack("{sI sI}", "unreadable", (json_int_t)job.reading.unreadable,
                              "seen_in_training", (json_int_t)job.evaluation->seen));
        TRY(output_json(object));
    } else {
        report_print(&findings);
    }
    if (roc_path)
        TRY(tc_plot_roc(findings.report, info->classes, info->positive, roc_path));
    return job_conclude(&job, "the figures are for the others");
}

static struct poptOption options[] = {
    OPTION("plots", STRING, &plot_folder, "draw the ROC curve there, as roc.svg", "FOLDER"),
    PRECISION_OPTION,
    JSON_OPTION,
    OPTION_TABLE(label_option_table, "Labels:"),
    DEVICE_OPTIONS,
    POPT_TABLEEND};

const Verb evaluate_verb = {.name = "evaluate",
                            .operands = "MODEL DIR",
                            .summary = "Judge a model on labelled pictures.",
                            .least = 2,
                            .most = 2,
                            .options = options,
                            .run = evaluate};
