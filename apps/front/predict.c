#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/output.h"
#include "core/memory.h"
#include "front/inputs.h"
#include "front/job.h"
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
    size_t rows;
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

static void print_cell(const char *text) {
    putchar(',');
    output_csv_text(text);
}

static void print_header(const tc_classifier_info *info) {
    fputs("file,label", stdout);
    for (int i = 0; i < info->class_count; i++)
        print_cell(info->classes[i]);
    puts(heat_folder ? ",heat_map" : "");
}

static void print_csv(const Printer *printer, const tc_prediction *prediction,
                      const char *heat_map) {
    output_csv_text(printer->inputs.paths[prediction->index]);
    print_cell(printer->info->classes[prediction->label]);
    for (int i = 0; i < printer->info->class_count; i++)
        printf(",%.6f", prediction->probabilities[i]);
    if (heat_map)
        print_cell(heat_map);
    putchar('\n');
}

static tc_status print_json(const Printer *printer, const tc_prediction *prediction,
                            const char *heat_map) {
    const tc_classifier_info *info = printer->info;
    json_t *probabilities = json_object();
    for (int i = 0; i < info->class_count; i++)
        json_object_set_new(probabilities, info->classes[i],
                            json_real(prediction->probabilities[i]));
    json_auto_t *row =
        json_pack("{so ss so so*}", "file", output_text(printer->inputs.paths[prediction->index]),
                  "label", info->classes[prediction->label], "probabilities", probabilities,
                  "heat_map", heat_map ? output_text(heat_map) : NULL);
    if (!row)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    fputs(printer->rows ? ", " : "  ", stdout);
    json_dumpf(row, stdout, JSON_REAL_PRECISION(15));
    putchar('\n');
    return TC_OK;
}

static tc_status print_prediction(void *context, const tc_prediction *prediction) {
    Printer *printer = context;
    AUTO_FREE char *heat_map = NULL;
    if (heat_folder)
        TRY(draw_heat_map(printer, prediction, &heat_map));
    if (shared_options.json)
        TRY(print_json(printer, prediction, heat_map));
    else
        print_csv(printer, prediction, heat_map);
    printer->rows++;
    return TC_OK;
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

    if (shared_options.json)
        puts("[");
    else
        print_header(printer->info);
    while (inputs->count > 0) {
        TRY(tc_predict_files(job->predictor, (const char *const *)inputs->paths, inputs->count,
                             &job->reading, print_prediction, printer));
        if (fflush(stdout) != 0)
            return FAIL(TC_FILE_FAILED, "standard output: %s", strerror(errno));
        TRY(inputs_take(inputs, true));
    }
    if (shared_options.json)
        puts("]");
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
    const tc_status status = predict_inputs(&printer);
    inputs_release(&printer.inputs);
    return status;
}

static struct poptOption options[] = {
    OPTION("heat-maps", STRING, &heat_folder,
           "draw there what each label rests on, as NAME.heat.png", "FOLDER"),
    JSON_OPTION, DEVICE_OPTIONS, POPT_TABLEEND};

const Verb predict_verb = {.name = "predict",
                           .operands = "MODEL PATH...",
                           .summary =
                               "Label pictures and folders; - reads paths from standard input.",
                           .least = 2,
                           .most = ANY_NUMBER,
                           .options = options,
                           .run = predict};
