#include <string.h>

#include "core/memory.h"
#include "pixels/average.h"

static tc_status point_at_row(void *context, int y, const uint8_t **row) {
    const tc_pixels *pixels = context;
    *row = (const uint8_t *)pixels->samples + y * pixels->row_bytes;
    return TC_OK;
}

static tc_status convert_row(void *context, int y, float *row) {
    const tc_pixels *pixels = context;
    const void *samples = (const char *)pixels->samples + y * pixels->row_bytes;
    const int count = pixels->width * pixels->channels;
    if (pixels->type == TC_SAMPLE_UINT8)
        for (int i = 0; i < count; i++)
            row[i] = ((const uint8_t *)samples)[i];
    else if (pixels->type == TC_SAMPLE_UINT16)
        for (int i = 0; i < count; i++)
            row[i] = ((const uint16_t *)samples)[i];
    else if (pixels->type == TC_SAMPLE_INT16)
        for (int i = 0; i < count; i++)
            row[i] = ((const int16_t *)samples)[i];
    else
        memcpy(row, samples, count * sizeof *row);
    return TC_OK;
}

size_t tc_pixels_workspace(const tc_pixels *pixels, const tc_fit *fit) {
    return average_workspace((size_t)pixels->width * pixels->channels, fit);
}

tc_status tc_pixels_fit(const tc_pixels *pixels, const tc_fit *fit, float *values) {
    static const struct {
        size_t bytes;
        double white;
    } types[] = {[TC_SAMPLE_UINT8] = {1, UINT8_MAX},
                 [TC_SAMPLE_UINT16] = {2, UINT16_MAX},
                 [TC_SAMPLE_INT16] = {2, 0},
                 [TC_SAMPLE_FLOAT] = {4, 1}};
    REQUIRE(pixels && pixels->samples && fit && values,
            "tc_pixels_fit needs pixels, a fit and a place for the values");
    REQUIRE((size_t)pixels->type < COUNT_OF(types), "unknown type of sample");
    const size_t sample_bytes = types[pixels->type].bytes;
    const size_t packed_bytes = (size_t)pixels->width * pixels->channels * sample_bytes;
    tc_pixels filled = *pixels;
    filled.row_bytes = pixels->row_bytes ? pixels->row_bytes : packed_bytes;
    REQUIRE(filled.row_bytes >= packed_bytes && filled.row_bytes % sample_bytes == 0,
            "rows of %d pixels cannot be %zu bytes apart", pixels->width, filled.row_bytes);

    RowFeed feed = {
        pixels->width,         pixels->height,
        pixels->channels,      .window = {0, types[pixels->type].white},
        .context = &filled,    .workspace = pixels->workspace,
        .values = convert_row, .bytes = pixels->type == TC_SAMPLE_UINT8 ? point_at_row : NULL};
    if (pixels->type == TC_SAMPLE_INT16)
        TRY(window_choose(fit->ct_window, USUAL_CT_WINDOW, &feed.window));
    TRY(window_choose(pixels->window, feed.window, &feed.window));
    return average_rows(&feed, fit, values);
}
