#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "common/output.h"
#include "common/progress.h"
#include "job.h"

static json_t *scores_as_json(const tc_mask_scores *scores) {
    return json_pack("{so so so so so so}", "f_score", output_number(scores->f_score), "g_mean",
                     output_number(scores->g_mean), "pixel_accuracy",
                     output_number(scores->pixel_accuracy), "precision",
                     output_number(scores->precision), "recall", output_number(scores->recall),
                     "rand_error", output_number(scores->rand_error));
}

static json_t *report_as_json(const tc_mask_report *report, const tc_legend *legend,
                              size_t failures) {
    json_t *classes = json_array();
    for (int i = 0; i < legend->count; i++) {
        json_t *predicted = json_array();
        for (int said = 0; said < legend->count; said++)
            json_array_append_new(predicted, json_integer((json_int_t)report->confusion[i][said]));
        json_array_append_new(
            classes,
            json_pack("{ss so so}", "value", tc_mask_value_name(legend->values[i]).text, "f_score",
                      output_number(report->by_class[i].f_score), "predicted_as", predicted));
    }
    json_t *object = json_pack("{sI sI sI}", "count", (json_int_t)report->pictures, "pixels",
                               (json_int_t)report->pixels, "failed", (json_int_t)failures);
    json_object_update_new(object, scores_as_json(&report->scores));
    json_object_update_new(
        object,
        json_pack("{so so}", "constant", scores_as_json(&report->constant), "classes", classes));
    return object;
}

static void print_figure(double figure) {
    if (isnan(figure))
        printf(" %10s", "-");
    else
        printf(" %10.4f", figure);
}

static void print_score(const char *name, double own, double constant) {
    if (isnan(own))
        return;
    printf("%-16s", name);
    print_figure(own);
    print_figure(constant);
    putchar('\n');
}

static void print_report(const tc_mask_report *report, const tc_legend *legend) {
    progress_erase();
    printf("%zu picture%s, %" PRIu64 " labelled pixels; ", report->pictures,
           report->pictures == 1 ? "" : "s", report->pixels);
    if (legend->count == 2)
        printf("the foreground is the value %s.\n\n", tc_mask_value_name(legend->values[1]).text);
    else
        printf("means over the classes%s.\n\n", legend->values[0] == 0 ? " other than 0" : "");
    printf("%-16s %10s %10s\n", "", "model", "constant");
    print_score("F-score", report->scores.f_score, report->constant.f_score);
    print_score("G-mean", report->scores.g_mean, report->constant.g_mean);
    print_score("pixel accuracy", report->scores.pixel_accuracy, report->constant.pixel_accuracy);
    print_score("Rand error", report->scores.rand_error, report->constant.rand_error);
    printf("\n%-16s %10s %10s %10s\n", "value", "F-score", "precision", "recall");
    for (int i = 0; i < legend->count; i++) {
        printf("%-16s", tc_mask_value_name(legend->values[i]).text);
        print_figure(report->by_class[i].f_score);
        print_figure(report->by_class[i].precision);
        print_figure(report->by_class[i].recall);
        putchar('\n');
    }
}

static tc_status evaluate(const char *const *operands, size_t count) {
    (void)count;
    DECLARE_JOB(job);
    tc_mask_options options;
    TRY(job_mask_options(&options));
    TRY(job_load_model(&job, operands[0]));
    const tc_legend *legend = &tc_segmenter_describe(job.segmenter)->legend;
    TRY(tc_pairs_find(operands[1], operands[2], options.listener, &job.pairs));
    const tc_pairs *pairs = job.pairs;
    TRY(job_open_runner(&job, pairs->pictures[0], pairs->count));
    TRY(tc_scorer_create(legend, &job.scorer));
    for (size_t i = 0; i < pairs->count; i++) {
        progress_show("scoring", (double)i / (double)pairs->count);
        TRY(job_note(
            &job, pairs->pictures[i],
            tc_score_pair(job.runner, pairs->pictures[i], pairs->masks[i], &options, job.scorer)));
    }

    tc_mask_report report;
    tc_scorer_report(job.scorer, &report);
    if (report.pixels == 0)
        return FAIL(TC_BAD_DATA, "%s: there is nothing to score", operands[2]);
    if (shared_options.json)
        TRY(output_json(report_as_json(&report, legend, job.failures)));
    else
        print_report(&report, legend);
    return job_conclude(&job, "the figures are for the others");
}

static struct poptOption options[] = {JSON_OPTION, OPTION_TABLE(mask_option_table, "Masks:"),
                                      DEVICE_OPTIONS, POPT_TABLEEND};

const Verb evaluate_verb = {
    .name = "evaluate",
    .operands = "MODEL IMAGES LABELS",
    .summary = "Score a model against masks, beside what a constant answer scores.",
    .least = 3,
    .most = 3,
    .options = options,
    .run = evaluate};
