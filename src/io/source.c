#include "io/source.h"

#include "core/memory.h"
#include "io/format.h"
#include "io/grid.h"

enum {
    /* A band stays in the first-level cache between its decoder and its reader. */
    BAND_BYTES = 24 << 10,
    /* The largest frame that is held only to save decoding it again. */
    KEPT_BYTES = 128 << 20
};

static int lesser(int a, int b) {
    return a < b ? a : b;
}

static bool is_turned(const Raster *raster) {
    return raster->orientation >= 2 && raster->orientation <= 8;
}

static bool is_sideways(const Raster *raster) {
    return raster->orientation >= 5 && raster->orientation <= 8;
}

static double frame_bytes(const Source *source) {
    return (double)source->row_bytes * source->height;
}

static bool needs_whole_frames(const Raster *raster) {
    return raster->access == ACCESS_WHOLE_FRAMES || is_turned(raster);
}

static void stop_decoder(Source *source) {
    if (source->decoder)
        source->codec->decoder.close(source->decoder);
    source->decoder = NULL;
    source->next_row = 0;
    source->held_frame = -1;
}

static tc_status start_decoder(Source *source) {
    source->raster = (Raster){0};
    TRY(CODEC_CALL(
        source->codec, source->path,
        decoder.open(source->path, source->file_size, &source->raster, &source->decoder)));
    const tc_status status = raster_check_size(&source->raster);
    return status == TC_OK ? TC_OK : FAIL(status, "%s: %s", source->path, tc_error_message());
}

static tc_status restart_decoder(Source *source) {
    const Raster before = source->raster;
    const Raster *now = &source->raster;
    stop_decoder(source);
    tc_status status = start_decoder(source);
    if (status == TC_OK &&
        (now->width != before.width || now->height != before.height ||
         now->frames != before.frames || now->orientation != before.orientation ||
         now->colour != before.colour || raster_pixel_bytes(now) != raster_pixel_bytes(&before)))
        status = FAIL(TC_FILE_FAILED, "%s: changed while it was read", source->path);
    if (status != TC_OK)
        source->raster = before;
    return status;
}

/* No codec promises to go on after an error. */
static tc_status stop_if_failed(Source *source, tc_status status) {
    if (status != TC_OK)
        stop_decoder(source);
    return status;
}

tc_status source_revive(Source *source) {
    return source->decoder ? TC_OK : stop_if_failed(source, restart_decoder(source));
}

static tc_status set_up(Source *source, const char *path) {
    source->held_frame = -1;
    source->path = memory_printf("%s", path);
    if (!source->path)
        return TC_OUT_OF_MEMORY;
    TRY(format_of_file(path, &source->format, &source->file_size));
    TRY(format_codec(source->format, path, &source->codec));
    TRY(start_decoder(source));

    const Raster *raster = &source->raster;
    source->width = (int)(is_sideways(raster) ? raster->height : raster->width);
    source->height = (int)(is_sideways(raster) ? raster->width : raster->height);
    source->row_bytes = source->width * raster_pixel_bytes(raster);
    source->band_rows = lesser((int)(BAND_BYTES / source->row_bytes) + 1, source->height);
    if (needs_whole_frames(raster) && piece_check_size(frame_bytes(source)) != TC_OK)
        return FAIL(TC_TOO_LARGE, "%s: %s", path, tc_error_message());
    return TC_OK;
}

tc_status source_open(const char *path, Source **source) {
    TRY(ALLOCATE(*source, 1));
    const tc_status status = set_up(*source, path);
    if (status != TC_OK) {
        source_close(*source);
        *source = NULL;
    }
    return status;
}

void source_close(Source *source) {
    if (!source)
        return;
    stop_decoder(source);
    memory_free(source->frame);
    memory_free(source->band);
    memory_free(source->path);
    memory_free(source);
}

static tc_status reserve(uint8_t **buffer, size_t bytes) {
    if (!*buffer)
        *buffer = memory_aligned(64, bytes);
    return *buffer ? TC_OK : TC_OUT_OF_MEMORY;
}

static tc_status decode(Source *source, int frame, int first_row, int rows, void *samples) {
    TRY(CODEC_CALL(source->codec, source->path,
                   decoder.read(source->decoder, frame, first_row, rows, samples)));
    source->next_row = first_row + rows;
    return TC_OK;
}

static bool has_passed(const Source *source, int row) {
    return source->raster.access == ACCESS_NEXT_ROWS && row < source->next_row;
}

static tc_status hold_frame(Source *source, int frame) {
    if (source->held_frame == frame)
        return TC_OK;
    if (!source->decoder || has_passed(source, 0))
        TRY(restart_decoder(source));
    TRY(reserve(&source->frame, source->row_bytes * source->height));
    TRY(decode(source, frame, 0, (int)source->raster.height, source->frame));
    source->held_frame = frame;
    return TC_OK;
}

static tc_status decode_band(Source *source, int frame, int first_row, int rows) {
    if (has_passed(source, first_row))
        TRY(restart_decoder(source));
    while (source->raster.access == ACCESS_NEXT_ROWS && source->next_row < first_row)
        TRY(decode(source, frame, source->next_row,
                   lesser(source->band_rows, first_row - source->next_row), source->band));
    return decode(source, frame, first_row, rows, source->band);
}

static Grid upright_grid(const Source *source) {
    const Raster *raster = &source->raster;
    const int64_t pixel = (int64_t)raster_pixel_bytes(raster);
    const int64_t row = raster->width * pixel;
    Grid grid = {.column_step = is_sideways(raster) ? row : pixel,
                 .row_step = is_sideways(raster) ? pixel : row,
                 .sample_step = raster->sample_bytes,
                 .width = source->width,
                 .samples = raster->samples,
                 .sample_bytes = raster->sample_bytes};
    const int turn = raster->orientation;
    if (turn == 2 || turn == 3 || turn == 6 || turn == 7) {
        grid.origin += (source->width - 1) * grid.column_step;
        grid.column_step = -grid.column_step;
    }
    if (turn == 3 || turn == 4 || turn == 7 || turn == 8) {
        grid.origin += (source->height - 1) * grid.row_step;
        grid.row_step = -grid.row_step;
    }
    return grid;
}

static tc_status find_rows(Source *source, int frame, int first_row, int rows,
                           const uint8_t **samples) {
    TRY(source_revive(source));
    TRY(reserve(&source->band, source->row_bytes * source->band_rows));
    *samples = source->band;

    /* Strips that overlap would otherwise decode the file again each time. */
    if (needs_whole_frames(&source->raster) ||
        (has_passed(source, first_row) && frame_bytes(source) <= KEPT_BYTES))
        TRY(hold_frame(source, frame));
    if (source->held_frame != frame)
        return decode_band(source, frame, first_row, rows);

    if (is_turned(&source->raster)) {
        const Grid grid = upright_grid(source);
        grid_gather(&grid, source->frame, first_row, rows, source->band);
    } else {
        *samples = source->frame + first_row * source->row_bytes;
    }
    return TC_OK;
}

tc_status source_rows(Source *source, int frame, int first_row, int rows, const uint8_t **samples) {
    return stop_if_failed(source, find_rows(source, frame, first_row, rows, samples));
}

tc_status source_keep(Source *source, int frame) {
    if (frame_bytes(source) > KEPT_BYTES)
        return TC_OK;
    return stop_if_failed(source, hold_frame(source, frame));
}
