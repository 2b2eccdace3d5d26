/* `predict` and `evaluate`, on patches. */
#include <stdio.h>
#include <unistd.h>

#include "common/output.h"
#include "common/report.h"
#include "front/inputs.h"
#include "front/rows.h"
#include "verbs.h"

typedef struct Printer {
    Inputs inputs;
    Rows rows;
} Printer;

static tc_status print_prediction(void *context, const tc_prediction *prediction) {
    Printer *printer = context;
    return rows_print(&printer->rows, printer->inputs.paths[prediction->index], prediction, NULL);
}

static tc_status predict_inputs(Work *work, Printer *printer) {
    const tc_finder_info *info = tc_finder_describe(work->finder);
    Inputs *inputs = &printer->inputs;
    TRY(inputs_take(inputs, true));
    TRY(work_open_device(work, (double)inputs->count + 1));
    printer->rows = rows_begin(info->classes, info->class_count, false);
    while (inputs->count > 0) {
        TRY(tc_finder_predict_files(work->finder, work->job.device,
                                    (const char *const *)inputs->paths, inputs->count,
                                    &work->job.reading, print_prediction, printer));
        TRY(rows_flush());
        TRY(inputs_take(inputs, true));
    }
    rows_end();
    return job_conclude(&work->job, "the others were predicted");
}

static tc_status predict(const char *const *operands, size_t count) {
    (void)count;
    DECLARE_WORK(work);
    TRY(work_load(&work, operands[0]));
    if (isatty(STDOUT_FILENO))
        work.job.reading.watcher.progress = NULL;
    Printer printer = {
        .inputs = {.operands = operands + 1, .failures = &work.job.reading.unreadable}};
    const tc_status status = predict_inputs(&work, &printer);
    inputs_release(&printer.inputs);
    return status;
}

static tc_status evaluate(const char *const *operands, size_t count) {
    (void)count;
    DECLARE_WORK(work);
    Job *job = &work.job;
    TRY(work_load(&work, operands[0]));
    TRY(job_open_dataset(job, operands[1]));
    TRY(work_open_device(&work, (double)job->dataset->files->count));
    TRY(tc_patch_set_load(job->dataset, work.finder, &job->reading, &work.set));
    TRY(tc_finder_evaluate(work.finder, job->device, work.set, &work.report));

    const tc_finder_info *info = tc_finder_describe(work.finder);
    const Findings findings = {work.report, info->classes, info->positive, NULL};
    if (shared_options.json) {
        json_t *object = report_as_json(&findings);
        json_object_set_new(object, "unreadable",
                            json_integer((json_int_t)job->reading.unreadable));
        TRY(output_json(object));
    } else {
        report_print(&findings);
    }
    return job_conclude(job, "the figures are for the others");
}

static struct poptOption predict_options[] = {JSON_OPTION, DEVICE_OPTIONS, POPT_TABLEEND};

const Verb label_verb = {.name = "predict",
                         .operands = "MODEL PATH...",
                         .summary = "Label patches and folders; - reads paths from standard input.",
                         .least = 2,
                         .most = ANY_NUMBER,
                         .options = predict_options,
                         .run = predict};

static struct poptOption evaluate_options[] = {
    JSON_OPTION, OPTION_TABLE(label_option_table, "Labels:"), DEVICE_OPTIONS, POPT_TABLEEND};

const Verb judge_verb = {.name = "evaluate",
                         .operands = "MODEL DIR",
                         .summary = "Judge a model on labelled patches.",
                         .least = 2,
                         .most = 2,
                         .options = evaluate_options,
                         .run = evaluate};
