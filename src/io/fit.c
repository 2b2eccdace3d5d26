/* Area averaging, a few rows at a time.
 *
 * Along an axis of n pixels that become m, a source pixel is m units long and a new one n, so every
 * overlap is a whole number of units. Rows are summed with those weights, then each finished row's
 * columns, and one division ends it. Plain bytes are summed as integers, and the rest as doubles.
 */
#include <string.h>

#include "core/memory.h"
#include "io/picture.h"
#include "io/samples.h"

/* The source pixels under a new one. Those between `first` and `last` count in full. */
typedef struct Span {
    int first, last;
    int first_weight, last_weight; /* the latter is 0 if they are the same pixel */
} Span;

typedef struct Fitter {
    tc_picture *picture;
    const tc_fit *fit;
    tc_window window;
    int frame, frame_in_file;
    size_t row_values;
    Span *spans;  /* of each new column */
    double *sums; /* of each source column and channel, over one new row */

    uint32_t *byte_sums; /* NULL unless the samples are plain bytes */
    const uint8_t *band;
    int band_start, band_end;

    float *row;
    int row_held;
} Fitter;

static Span span_of(int index, int sources, int targets) {
    const int64_t start = (int64_t)index * sources;
    const int64_t end = start + sources;
    const int64_t first = start / targets;
    const int64_t last = (end - 1) / targets;
    if (first == last)
        return (Span){(int)first, (int)last, sources, 0};
    return (Span){(int)first, (int)last, (int)((first + 1) * targets - start),
                  (int)(end - last * targets)};
}

static int weight_in(Span span, int source, int full) {
    if (source == span.first)
        return span.first_weight;
    return source == span.last ? span.last_weight : full;
}

static void add_bytes(uint32_t *restrict sums, const uint8_t *restrict bytes, size_t count,
                      uint32_t weight) {
    for (size_t i = 0; i < count; i++)
        sums[i] += weight * bytes[i];
}

static tc_status sum_byte_rows(Fitter *fitter, Span span) {
    Source *source = fitter->picture->source;
    memset(fitter->byte_sums, 0, fitter->row_values * sizeof *fitter->byte_sums);
    for (int y = span.first; y <= span.last; y++) {
        if (y >= fitter->band_end) {
            const int left = source->height - y;
            const int rows = left < source->band_rows ? left : source->band_rows;
            TRY(source_rows(source, fitter->frame_in_file, y, rows, &fitter->band));
            fitter->band_start = y;
            fitter->band_end = y + rows;
        }
        add_bytes(fitter->byte_sums, fitter->band + (y - fitter->band_start) * source->row_bytes,
                  fitter->row_values, weight_in(span, y, fitter->fit->height));
    }
    for (size_t i = 0; i < fitter->row_values; i++)
        fitter->sums[i] = (int32_t)fitter->byte_sums[i];
    return TC_OK;
}

static void add_values(double *sums, const float *values, size_t count, tc_window window,
                       double weight) {
    for (size_t i = 0; i < count; i++) {
        const double lifted = values[i] > window.black ? values[i] : window.black;
        sums[i] += weight * ((lifted < window.white ? lifted : window.white) - window.black);
    }
}

static tc_status sum_value_rows(Fitter *fitter, Span span) {
    memset(fitter->sums, 0, fitter->row_values * sizeof *fitter->sums);
    for (int y = span.first; y <= span.last; y++) {
        if (y != fitter->row_held)
            TRY(tc_picture_read(fitter->picture, fitter->frame, y, 1, fitter->row));
        fitter->row_held = y;
        add_values(fitter->sums, fitter->row, fitter->row_values, fitter->window,
                   weight_in(span, y, fitter->fit->height));
    }
    return TC_OK;
}

static inline double sum_columns(const double *sums, size_t step, Span span, int full) {
    double inner = 0;
    for (int x = span.first + 1; x < span.last; x++)
        inner += sums[x * step];
    return inner * full + sums[span.first * step] * span.first_weight +
           sums[span.last * step] * span.last_weight;
}

static void finish_row(const Fitter *fitter, float *values) {
    const tc_picture_info *info = &fitter->picture->info;
    const int width = fitter->fit->width;
    const int channels = fitter->fit->channels;
    const double white =
        (double)info->width * info->height * (fitter->window.white - fitter->window.black);
    for (int x = 0; x < width; x++, values += channels) {
        const Span span = fitter->spans[x];
        if (info->channels == 1) {
            const float grey = (float)(sum_columns(fitter->sums, 1, span, width) / white);
            values[0] = values[channels / 2] = values[channels - 1] = grey;
            continue;
        }
        double rgb[3];
        for (int c = 0; c < 3; c++)
            rgb[c] = sum_columns(fitter->sums + c, 3, span, width);
        if (channels == 1)
            values[0] = (float)((299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2]) / (1000 * white));
        else
            for (int c = 0; c < 3; c++)
                values[c] = (float)(rgb[c] / white);
    }
}

static tc_status run(Fitter *fitter, float *values) {
    tc_picture *picture = fitter->picture;
    const tc_fit *fit = fitter->fit;
    TRY(tc_picture_window(picture, fit->ct_window, &fitter->window));
    TRY(picture_turn_to(picture, fitter->frame, &fitter->frame_in_file));
    TRY(ALLOCATE(fitter->spans, fit->width));
    TRY(ALLOCATE(fitter->sums, fitter->row_values));
    if (samples_are_plain_bytes(&picture->source->raster) && fitter->window.black == 0 &&
        fitter->window.white == UINT8_MAX)
        TRY(ALLOCATE(fitter->byte_sums, fitter->row_values));
    else
        TRY(ALLOCATE(fitter->row, fitter->row_values));

    for (int x = 0; x < fit->width; x++)
        fitter->spans[x] = span_of(x, picture->info.width, fit->width);
    for (int y = 0; y < fit->height; y++) {
        const Span span = span_of(y, picture->info.height, fit->height);
        TRY(fitter->byte_sums ? sum_byte_rows(fitter, span) : sum_value_rows(fitter, span));
        finish_row(fitter, values + (size_t)y * fit->width * fit->channels);
    }
    return TC_OK;
}

tc_status tc_picture_fit(tc_picture *picture, int frame, const tc_fit *fit, float *values) {
    REQUIRE(picture && fit && values, "tc_picture_fit needs a picture, a fit and a place for it");
    REQUIRE(fit->width > 0 && fit->width <= TC_MAX_SIDE && fit->height > 0 &&
                fit->height <= TC_MAX_SIDE && (fit->channels == 1 || fit->channels == 3),
            "a picture cannot be fitted to %d x %d with %d channels", fit->width, fit->height,
            fit->channels);
    Fitter fitter = {.picture = picture,
                     .fit = fit,
                     .frame = frame,
                     .row_values = (size_t)picture->info.width * picture->info.channels,
                     .row_held = -1};
    const tc_status status = run(&fitter, values);
    memory_free(fitter.spans);
    memory_free(fitter.sums);
    memory_free(fitter.byte_sums);
    memory_free(fitter.row);
    return status;
}

tc_status tc_picture_load(const char *path, const tc_fit *fit, float *values,
                          tc_picture_info *info) {
    tc_picture *picture;
    TRY(tc_picture_open(path, NULL, &picture));
    if (info)
        *info = picture->info;
    const int frames = picture->info.frames;
    const tc_status status =
        frames == 1 ? tc_picture_fit(picture, 0, fit, values)
                    : FAIL(TC_BAD_DATA, "%s: a stack of %d frames, where one picture is needed",
                           path, frames);
    tc_picture_close(picture);
    return status;
}
