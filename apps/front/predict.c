#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/output.h"
#include "core/memory.h"
#include "front/inputs.h"
#include "front/job.h"
#include "front/rows.h"
#include "tercet/plot.h"

/* What to expect of a standard input that is still open. */
enum {
    PICTURES_EXPECTED = 256
};

static const char *heat_folder;

typedef struct Printer {
    Job *job;
    const tc_classifier_info *info;
    Inputs inputs;
    Rows rows;
    json_t *taken; /* the real paths of all inputs and heat maps, as keys */
} Printer;

/* Marks a path as taken, and tells whether it was already. */
static bool take(Printer *printer, const char *path) {
    char real[PATH_MAX];
    if (!realpath(path, real))
        return false;
    const bool was_taken = json_object_get(printer->taken, real) != NULL;
    json_object_set_new_nocheck(printer->taken, real, json_null());
    return was_taken;
}

/* Pictures of one name, from several folders, get NAME.heat.png, NAME.2.heat.png and so on. */
static tc_status name_heat_map(Printer *printer, const char *picture, char **path) {
    const char *name = basename(picture);
    const char *dot = strrchr(name, '.');
    const int length = (int)(dot ? (size_t)(dot - name) : strlen(name));
    *path = memory_printf("%s/%.*s.heat.png", heat_folder, length, name);
    for (int number = 2; *path && take(printer, *path); number++) {
        memory_free(*path);
        *path = memory_printf("%s/%.*s.%d.heat.png", heat_folder, length, name, number);
    }
    return *path ? TC_OK : TC_OUT_OF_MEMORY;
}

static tc_status draw_heat_map(Printer *printer, const tc_prediction *prediction, char **path) {
    const char *picture = printer->inputs.paths[prediction->index];
    AUTO_FREE float *heat = NULL;
    TRY(ALLOCATE(heat, printer->info->image_size));
    TRY(tc_predictor_explain(printer->job->predictor, prediction->image, prediction->label, heat));
    TRY(name_heat_map(printer, picture, path));
    TRY(tc_plot_heat(printer->job->classifier, picture, heat, *path));
    take(printer, *path);
    return TC_OK;
}

static tc_status print_prediction(void *context, const tc_prediction *prediction) {
    Printer *printer = context;
    AUTO_FREE char *heat_map = NULL;
    if (heat_folder)
        TRY(draw_heat_map(printer, prediction, &heat_map));
    return rows_print(&printer->rows, printer->inputs.paths[prediction->index], prediction,
                      heat_map);
}

static tc_status predict_inputs(Printer *printer) {
    Job *job = printer->job;
    Inputs *inputs = &printer->inputs;
    /* Heat maps wait for the whole list, so as to overwrite nothing on it. */
    TRY(inputs_take(inputs, !heat_folder));
    for (size_t i = 0; heat_folder && i < inputs->count; i++)
        take(printer, inputs->paths[i]);
    const size_t count = inputs->count + (*inputs->operands ? PICTURES_EXPECTED : 0);
    TRY(job_open_predictor(job, (count ? count : 1) * (heat_folder ? TC_EXPLAINING_IMAGES : 1)));

    printer->rows =
        rows_begin(printer->info->classes, printer->info->class_count, heat_folder != NULL);
    while (inputs->count > 0) {
        TRY(tc_predict_files(job->predictor, (const char *const *)inputs->paths, inputs->count,
                             &job->reading, print_prediction, printer));
        TRY(rows_flush());
        TRY(inputs_take(inputs, true));
    }
    rows_end();
    return job_conclude(job, "the others were predicted");
}

static tc_status predict(const char *const *operands, size_t count) {
    (void)count;
    DECLARE_JOB(job);
    TRY(job_load_model(&job, operands[0]));
    if (heat_folder)
        TRY(output_make_folder(heat_folder));
    /* On a terminal the rows themselves show progress. */
    if (isatty(STDOUT_FILENO))
        job.reading.watcher.progress = NULL;
    json_auto_t *taken = json_object();
    Printer printer = {.job = &job,
                       .info = tc_classifier_describe(job.classifier),
                       .inputs = {.operands = operands + 1, .failures = &job.reading.unreadable},
                       .taken = taken};
    take(&printer, operands[0]);
    const tc_status status = predict_inputs(&printer);
    inputs_release(&printer.inputs);
    return status;
}

static struct poptOption options[] = {
    OPTION("heat-maps", STRING, &heat_folder,
           "draw there what each label rests on, as NAME.heat.png", "FOLDER"),
    PRECISION_OPTION, JSON_OPTION, DEVICE_OPTIONS, POPT_TABLEEND};

const Verb predict_verb = {.name = "predict",
                           .operands = "MODEL PATH...",
                           .summary =
                               "Label pictures and folders; - reads paths from standard input.",
                           .least = 2,
                           .most = ANY_NUMBER,
                           .options = options,
                           .run = predict};
