/* The verbs export and import. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "core/memory.h"
#include "front/job.h"
#include "front/settings.h"
#include "tercet/onnx.h"

static const char *output_path;

static struct {
    const char *classes, *positive, *size, *white, *mean, *deviation, *window;
    int is_by_picture, is_bgr;
} given;

static tc_status export_model(const char *const *operands, size_t count) {
    (void)count;
    DECLARE_JOB(job);
    TRY(job_check_output(output_path, operands[0], NULL));
    TRY(job_load_float_model(&job, operands[0]));
    TRY(tc_onnx_export(job.classifier, output_path));
    const tc_fit fit = tc_classifier_describe(job.classifier)->fit;
    printf("Wrote %s, which takes N x %d x %d x %d floats, 0 for black and 1 for white.\n",
           output_path, fit.channels, fit.height, fit.width);
    return TC_OK;
}

/* One number stands for all `count`. */
static tc_status read_numbers(const char *option, const char *text, double least, int count,
                              double *numbers) {
    const char *next = text;
    for (int i = 0; text && i < count; i++) {
        char *end;
        numbers[i] = strtod(next, &end);
        const bool is_last = i == count - 1 || !strchr(text, ',');
        REQUIRE(end > next && *end == (is_last ? '\0' : ',') && isfinite(numbers[i]) &&
                    numbers[i] > least,
                "--%s takes a%s number%s, not \"%s\"", option, least == 0 ? " positive" : "",
                count > 1 ? ", or three with commas between" : "", text);
        next = is_last ? text : end + 1;
    }
    return TC_OK;
}

static tc_status read_preprocessing(tc_onnx_options *options) {
    tc_shape size = {0};
    if (given.size)
        TRY(settings_read_size(given.size, &size));
    options->width = size.width;
    options->height = size.height;
    if (given.window)
        TRY(settings_read_window(given.window, &options->window));
    options->standardisation = given.is_by_picture ? TC_BY_PICTURE : TC_BY_TRAINING_SET;
    options->is_bgr = given.is_bgr;
    TRY(read_numbers("white", given.white, 0, 1, &options->white));
    TRY(read_numbers("mean", given.mean, -INFINITY, 3, options->mean));
    return read_numbers("deviation", given.deviation, 0, 3, options->deviation);
}

/* Cuts up `list`, and drops the spaces round each name. */
static tc_status read_classes(char *list, const char **classes, int *count) {
    while (list) {
        char *name = strsep(&list, ",");
        name += strspn(name, " ");
        for (char *end = name + strlen(name); end > name && end[-1] == ' ';)
            *--end = '\0';
        REQUIRE(*name && *count < TC_MOST_CLASSES,
                "--classes takes up to %d names with commas between", TC_MOST_CLASSES);
        classes[(*count)++] = name;
    }
    return TC_OK;
}

static tc_status import_model(const char *const *operands, size_t count) {
    (void)count;
    TRY(job_check_output(output_path, operands[0], NULL));
    AUTO_FREE char *list = memory_printf("%s", given.classes ? given.classes : "");
    if (!list)
        return TC_OUT_OF_MEMORY;
    tc_onnx_options options = {
        .app = front->name, .output = output_path, .listener = command_listener()};
    TRY(read_preprocessing(&options));
    const char *classes[TC_MOST_CLASSES];
    if (given.classes) {
        TRY(read_classes(list, classes, &options.class_count));
        options.classes = classes;
    }

    DECLARE_JOB(job);
    TRY(tc_onnx_import(operands[0], &options, &job.classifier));
    REQUIRE(!given.positive || tc_classifier_set_positive(job.classifier, given.positive) == TC_OK,
            "--positive: %s", tc_error_message());
    TRY(tc_classifier_save(job.classifier, output_path));
    const tc_net_info *net = tc_net_describe(tc_classifier_describe(job.classifier)->net);
    printf("Wrote %s, for pictures of %dx%dx%d: %s\n", output_path, net->input.width,
           net->input.height, net->input.channels, net->text);
    return TC_OK;
}

static struct poptOption export_options[] = {
    OPTION_OUTPUT(&output_path, "the file to write", "FILE.onnx"), POPT_TABLEEND};

static struct poptOption preprocessing_option_table[] = {
    OPTION("size", STRING, &given.size, "of pictures, if the graph leaves it open", "WxH"),
    OPTION("white", STRING, &given.white,
           "white's value (default: 1, or 255 if the graph scales bytes down itself)", "X"),
    OPTION("mean", STRING, &given.mean, "was then subtracted", "X[,X,X]"),
    OPTION("deviation", STRING, &given.deviation, "and the result divided by this", "X[,X,X]"),
    OPTION("by-picture", NONE, &given.is_by_picture,
           "instead, each picture was standardised by its own mean and deviation", NULL),
    OPTION("bgr", NONE, &given.is_bgr, "blue came first, as it does from OpenCV", NULL),
    OPTION("window", STRING, &given.window, "for CT, in Hounsfield units", "LEVEL,WIDTH"),
    POPT_TABLEEND};

static struct poptOption import_options[] = {
    OPTION_OUTPUT(&output_path, "the model to write", "MODEL"),
    OPTION("classes", STRING, &given.classes, "their names, in the order of the net's scores",
           "A,B,..."),
    OPTION("positive", STRING, &given.positive, "the class whose sensitivity matters", "CLASS"),
    OPTION_TABLE(preprocessing_option_table,
                 "What was done to pictures before the graph saw them:"),
    POPT_TABLEEND};

const Verb export_verb = {.name = "export",
                          .operands = "MODEL -o FILE.onnx",
                          .summary = "Write a model as ONNX, with its preprocessing.",
                          .least = 1,
                          .most = 1,
                          .options = export_options,
                          .run = export_model};

const Verb import_verb = {.name = "import",
                          .operands = "FILE.onnx -o MODEL",
                          .summary = "Make a model of a net that was trained elsewhere.",
                          .least = 1,
                          .most = 1,
                          .options = import_options,
                          .run = import_model};
