#include "io/flat.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"

/* A run of bytes in a volume. */
typedef struct Run {
    int64_t start, size;
} Run;

FlatLayout flat_plain_layout(const Raster *raster) {
    const int64_t pixel = (int64_t)raster_pixel_bytes(raster);
    return (FlatLayout){.grid = {.column_step = pixel,
                                 .row_step = pixel * raster->width,
                                 .sample_step = raster->sample_bytes,
                                 .width = (int)raster->width,
                                 .samples = raster->samples,
                                 .sample_bytes = raster->sample_bytes},
                        .height = (int)raster->height,
                        .depth = 1,
                        .frame_step = pixel * raster->width * raster->height};
}

int64_t flat_frame_bytes(const FlatLayout *layout) {
    const Grid *grid = &layout->grid;
    return (int64_t)layout->height * grid->width * grid->samples * grid->sample_bytes;
}

Grid flat_frame_grid(const FlatLayout *layout, int frame) {
    Grid grid = layout->grid;
    grid.origin += frame % layout->depth * layout->frame_step;
    return grid;
}

tc_status flat_open(Flat *flat, const char *path) {
    flat->file = gzopen(path, "rbe");
    return flat->file ? TC_OK : FAIL(TC_FILE_FAILED, "%s", strerror(errno));
}

void flat_close(Flat *flat) {
    if (flat->file)
        gzclose(flat->file);
    memory_free(flat->held);
}

static tc_status explain_failure(const Flat *flat) {
    int code;
    gzerror(flat->file, &code);
    if (code == Z_ERRNO)
        return FAIL(TC_FILE_FAILED, "%s", strerror(errno));
    if (code == Z_MEM_ERROR)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    return code == Z_DATA_ERROR ? FAIL(TC_BAD_DATA, "the compressed data is damaged")
                                : FAIL_CUT_SHORT();
}

tc_status flat_take(Flat *flat, void *bytes, size_t size) {
    return gzfread(bytes, 1, size, flat->file) == size ? TC_OK : explain_failure(flat);
}

tc_status flat_place(Flat *flat, FlatLayout layout, int64_t frames, int64_t start,
                     bool is_big_endian, int64_t file_size) {
    const int64_t most = file_size * (gzdirect(flat->file) ? 1 : DEFLATE_BEST_RATIO);
    if (start < 0 || start > most || frames * flat_frame_bytes(&layout) > most - start)
        return FAIL_CUT_SHORT();
    flat->layout = layout;
    flat->start = start;
    flat->end = start + frames * flat_frame_bytes(&layout);
    flat->is_swapped = is_big_endian != IS_BIG_ENDIAN;
    return TC_OK;
}

static Run run_under(const Grid *grid, int first_row, int rows) {
    const int64_t reaches[] = {(grid->width - 1) * grid->column_step, (rows - 1) * grid->row_step,
                               (grid->samples - 1) * grid->sample_step};
    Run run = {grid->origin + first_row * grid->row_step, grid->sample_bytes};
    for (size_t i = 0; i < COUNT_OF(reaches); i++) {
        run.start += reaches[i] < 0 ? reaches[i] : 0;
        run.size += llabs(reaches[i]);
    }
    return run;
}

/* The least that can be read without going over the same bytes again: the rows, their frame or its
 * volume. Going back in a gzipped file means starting again, which is the last resort. */
static Run run_to_hold(const Flat *flat, const Grid *grid, int first_row, int rows) {
    const FlatLayout *layout = &flat->layout;
    const int64_t frame_bytes = flat_frame_bytes(layout);
    const Run volume = {0, frame_bytes * layout->depth};
    const Run frame = run_under(grid, 0, layout->height);
    const Run band = run_under(grid, first_row, rows);
    const bool can_go_back = gzdirect(flat->file);
    if (frame.size != frame_bytes ||
        (!can_go_back && layout->frame_step < 0 && volume.size <= TC_MAX_PIECE_BYTES))
        return volume;
    const bool rows_are_whole = band.size == frame_bytes / layout->height * rows;
    return rows_are_whole && (can_go_back || grid->row_step > 0) ? band : frame;
}

static tc_status hold(Flat *flat, int64_t start, int64_t size) {
    if (start >= flat->held_start && start + size <= flat->held_start + flat->held_size)
        return TC_OK;
    TRY(piece_check_size((double)size));
    flat->held_size = 0;
    if (size > flat->capacity) {
        memory_free(flat->held);
        flat->held = memory_aligned(64, (size_t)size);
        flat->capacity = flat->held ? size : 0;
        if (!flat->held)
            return TC_OUT_OF_MEMORY;
    }
    if (gztell(flat->file) != start && gzseek(flat->file, start, SEEK_SET) < 0)
        return explain_failure(flat);
    TRY(flat_take(flat, flat->held, (size_t)size));
    /* Reading past the end makes zlib compare the checksum. */
    int code = Z_OK;
    if (start + size == flat->end && gzgetc(flat->file) < 0)
        gzerror(flat->file, &code);
    if (code != Z_OK)
        return explain_failure(flat);
    flat->held_start = start;
    flat->held_size = size;
    return TC_OK;
}

tc_status flat_read(Flat *flat, int frame, int first_row, int rows, void *samples) {
    const FlatLayout *layout = &flat->layout;
    const int64_t volume = flat->start + (frame - frame % layout->depth) * flat_frame_bytes(layout);
    Grid grid = flat_frame_grid(layout, frame);
    const Run run = run_to_hold(flat, &grid, first_row, rows);
    TRY(hold(flat, volume + run.start, run.size));
    grid.origin += volume - flat->held_start;
    grid_gather(&grid, flat->held, first_row, rows, samples);
    if (flat->is_swapped)
        grid_swap_bytes(samples, (size_t)rows * grid.width * grid.samples, grid.sample_bytes);
    return TC_OK;
}
