/* A frame as a model's input, without ever holding it as floats. */
#include "core/finite.h"
#include "io/picture.h"
#include "io/samples.h"
#include "pixels/average.h"

typedef struct Cursor {
    tc_picture *picture;
    int frame, frame_in_file;
    const uint8_t *band;
    int band_start, band_end;
} Cursor;

static tc_status next_values(void *context, int y, float *row) {
    const Cursor *cursor = context;
    const tc_picture_info *info = &cursor->picture->info;
    const Source *source = cursor->picture->source;
    TRY(tc_picture_read(cursor->picture, cursor->frame, y, 1, row));
    if (source->raster.kind == SAMPLE_FLOAT &&
        !all_finite(row, (size_t)info->width * info->channels))
        return FAIL(TC_BAD_DATA, "%s: a pixel is NaN or infinite, in row %d of frame %d",
                    source->path, y, cursor->frame);
    return TC_OK;
}

static tc_status next_bytes(void *context, int y, const uint8_t **row) {
    Cursor *cursor = context;
    Source *source = cursor->picture->source;
    if (y >= cursor->band_end) {
        const int left = source->height - y;
        const int rows = left < source->band_rows ? left : source->band_rows;
        TRY(source_rows(source, cursor->frame_in_file, y, rows, &cursor->band));
        cursor->band_start = y;
        cursor->band_end = y + rows;
    }
    *row = cursor->band + (y - cursor->band_start) * source->row_bytes;
    return TC_OK;
}

tc_status tc_picture_fit(tc_picture *picture, int frame, const tc_fit *fit, float *values) {
    REQUIRE(picture && fit && values, "tc_picture_fit needs a picture, a fit and a place for it");
    const tc_picture_info *info = &picture->info;
    Cursor cursor = {.picture = picture, .frame = frame};
    RowFeed feed = {info->width, info->height, info->channels, .context = &cursor,
                    .values = next_values};
    TRY(tc_picture_window(picture, fit->ct_window, &feed.window));
    TRY(picture_turn_to(picture, frame, &cursor.frame_in_file));
    if (samples_are_plain_bytes(&picture->source->raster))
        feed.bytes = next_bytes;
    return average_rows(&feed, fit, values);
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
