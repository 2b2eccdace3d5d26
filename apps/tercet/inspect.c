#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/options.h"
#include "common/output.h"
#include "core/memory.h"
#include "metadata.h"
#include "model/model.h"
#include "tercet/io.h"
#include "verbs.h"

enum {
    EVERY_FRAME = INT_MIN
};

static const char *point = "0,0";
static int only_frame = EVERY_FRAME;
static int as_labels;

/* Of the finite values. */
typedef struct Summary {
    double least, greatest, sum, count;
    double at_point;
} Summary;

static tc_status parse_point(const tc_picture_info *info, long *x, long *y) {
    char *comma;
    char *end = NULL;
    *x = strtol(point, &comma, 10);
    if (comma != point && *comma == ',')
        *y = strtol(comma + 1, &end, 10);
    REQUIRE(end && end != comma + 1 && !*end, "--at takes X,Y, such as 3,5, and not \"%s\"", point);
    REQUIRE(*x >= 0 && *x < info->width && *y >= 0 && *y < info->height,
            "--at %s is outside the picture of %d x %d", point, info->width, info->height);
    return TC_OK;
}

static void add_row(Summary *summary, const float *row, size_t length) {
    Summary sofar = {summary->least, summary->greatest, .at_point = summary->at_point};
    for (size_t i = 0; i < length; i++)
        if (isfinite(row[i])) {
            sofar.least = row[i] < sofar.least ? row[i] : sofar.least;
            sofar.greatest = row[i] > sofar.greatest ? row[i] : sofar.greatest;
            sofar.sum += row[i];
            sofar.count++;
        }
    sofar.sum += summary->sum;
    sofar.count += summary->count;
    *summary = sofar;
}

static tc_status summarise(tc_picture *picture, Summary *summary) {
    const tc_picture_info *info = tc_picture_describe(picture);
    long x = 0;
    long y = 0;
    TRY(parse_point(info, &x, &y));
    const size_t length = (size_t)info->width * info->channels;
    AUTO_FREE float *values = NULL;
    TRY(ALLOCATE(values, length));
    const int first = only_frame == EVERY_FRAME ? 0 : only_frame;
    const int last = only_frame == EVERY_FRAME ? info->frames - 1 : only_frame;
    for (int frame = first; frame <= last; frame++)
        for (int row = 0; row < info->height; row++) {
            TRY(tc_picture_read(picture, frame, row, 1, values));
            add_row(summary, values, length);
            if (frame == first && row == y)
                summary->at_point = values[x * info->channels];
        }
    return TC_OK;
}

static tc_status report(const tc_picture_info *info, const Summary *summary) {
    static const char *const units[] = {[TC_UNITS_LEVELS] = "levels",
                                        [TC_UNITS_HOUNSFIELD] = "Hounsfield",
                                        [TC_UNITS_UNKNOWN] = "unknown"};
    const double *spacing = info->spacing;
    const double mean = summary->sum / summary->count;
    if (shared_options.json)
        return output_json(json_pack(
            "{ss si si si si si ss s[ooo] so so so so}", "format", info->format_name, "width",
            info->width, "height", info->height, "channels", info->channels, "frames", info->frames,
            "bits", info->bits, "units", units[info->units], "spacing", output_number(spacing[0]),
            output_number(spacing[1]), output_number(spacing[2]), "min",
            output_number(summary->least), "max", output_number(summary->greatest), "mean",
            output_number(mean), "value", output_number(summary->at_point)));

    printf("format    %s\nwidth     %d\nheight    %d\nchannels  %d\nframes    %d\nbits      %d\n"
           "units     %s\n",
           info->format_name, info->width, info->height, info->channels, info->frames, info->bits,
           units[info->units]);
    if (spacing[0] > 0 && spacing[2] > 0)
        printf("spacing   %g x %g x %g mm\n", spacing[0], spacing[1], spacing[2]);
    else if (spacing[0] > 0)
        printf("spacing   %g x %g mm\n", spacing[0], spacing[1]);
    printf("min       %.9g\nmax       %.9g\nmean      %.9g\nvalue     %.9g\n", summary->least,
           summary->greatest, mean, summary->at_point);
    return TC_OK;
}

static tc_status inspect_picture(const char *path) {
    tc_picture *picture;
    TRY(tc_picture_open(path, &(tc_picture_options){as_labels, command_listener()}, &picture));
    Summary summary = {.least = INFINITY, .greatest = -INFINITY};
    tc_status status = summarise(picture, &summary);
    if (status == TC_OK)
        status = report(tc_picture_describe(picture), &summary);
    tc_picture_close(picture);
    return status;
}

static tc_status inspect(const char *const *operands, size_t count) {
    (void)count;
    return model_is_at(operands[0]) ? metadata_print(operands[0]) : inspect_picture(operands[0]);
}

static struct poptOption options[] = {
    OPTION("at", STRING, &point, "the pixel whose value is shown (default: 0,0)", "X,Y"),
    OPTION("frame", INT, &only_frame, "look at this frame only, counting from 0", "N"),
    OPTION("labels", NONE, &as_labels, "read a palette's indices, as for a label mask", NULL),
    JSON_OPTION, POPT_TABLEEND};

const Verb inspect_verb = {.name = "inspect",
                           .operands = "PATH",
                           .summary =
                               "Show a model, picture or folder of slices as Tercet reads it.",
                           .least = 1,
                           .most = 1,
                           .options = options,
                           .run = inspect};
