/* NIfTI voxels, in and out. A mask goes back through the same layout that its picture came by. */
#include <errno.h>
#include <string.h>

#include "core/memory.h"
#include "plugins/nifti_header.h"

typedef struct Nifti {
    Flat flat;
    NiftiHeader header;
    Rescale rescale;
} Nifti;

typedef struct NiftiWriter {
    Nifti model;
    FlatLayout layout; /* with the depth of a piece: one frame, if frames are stored in order */
    uint8_t *piece;
    size_t piece_bytes;
    gzFile file;
} NiftiWriter;

static tc_status read_header(Nifti *nifti, const char *path) {
    TRY(flat_open(&nifti->flat, path));
    return header_read(&nifti->flat, &nifti->header);
}

static void release(Nifti *nifti) {
    flat_close(&nifti->flat);
    nifti_image_free(nifti->header.image);
}

static tc_status open_nifti(const char *path, int64_t file_size, Raster *raster, void **state) {
    Nifti *nifti;
    TRY(ALLOCATE(nifti, 1));
    *state = nifti;
    TRY(read_header(nifti, path));
    FlatLayout layout;
    TRY(header_lay_out(&nifti->header, raster, &layout));

    const nifti_image *image = nifti->header.image; /* in which NaN has become 0 */
    if (image->scl_slope != 0 && raster->colour == COLOUR_GREY) {
        nifti->rescale = (Rescale){image->scl_slope, image->scl_inter};
        raster->rescales = &nifti->rescale;
        raster->rescale_count = 1;
    }
    return flat_place(&nifti->flat, layout, raster->frames, image->iname_offset,
                      nifti->header.is_big_endian, file_size);
}

static tc_status read_nifti(void *state, int frame, int first_row, int rows, void *samples) {
    return flat_read(&((Nifti *)state)->flat, frame, first_row, rows, samples);
}

static void close_nifti(void *state) {
    release(state);
    memory_free(state);
}

static tc_status outcome(bool is_written) {
    return is_written ? TC_OK : FAIL(TC_FILE_FAILED, "%s", strerror(errno));
}

static tc_status create_nifti(const char *path, const Sheet *sheet, void **state) {
    NiftiWriter *writer;
    TRY(ALLOCATE(writer, 1));
    *state = writer;
    NiftiHeader *header = &writer->model.header;
    TRY(sheet->model ? read_header(&writer->model, sheet->model) : header_make(sheet, header));
    header_set_pixel(header, sheet->pixel);

    Raster raster = {0};
    FlatLayout *layout = &writer->layout;
    TRY(header_lay_out(header, &raster, layout));
    if (raster.width != sheet->width || raster.height != sheet->height ||
        raster.frames != sheet->frames)
        return FAIL(TC_FILE_FAILED, "the picture that it lies over has changed");
    if (layout->frame_step == flat_frame_bytes(layout))
        layout->depth = 1;
    TRY(piece_check_size((double)flat_frame_bytes(layout) * layout->depth));
    writer->piece_bytes = (size_t)(flat_frame_bytes(layout) * layout->depth);
    TRY(ALLOCATE(writer->piece, writer->piece_bytes));

    writer->file = gzopen(path, sheet->gzipped ? "wbe2" : "wbeT");
    return outcome(writer->file && header_write(header, writer->file));
}

static tc_status write_nifti_row(void *state, int frame, int row, const void *pixels) {
    NiftiWriter *writer = state;
    const Grid grid = flat_frame_grid(&writer->layout, frame);
    grid_scatter(&grid, writer->piece, row, 1, pixels);
    if (row + 1 < writer->layout.height || (frame + 1) % writer->layout.depth)
        return TC_OK;
    return outcome(gzfwrite(writer->piece, writer->piece_bytes, 1, writer->file) == 1);
}

static tc_status finish_nifti(void *state) {
    NiftiWriter *writer = state;
    const int code = gzclose(writer->file);
    writer->file = NULL;
    return outcome(code == Z_OK);
}

static void discard_nifti(void *state) {
    NiftiWriter *writer = state;
    if (writer->file)
        gzclose(writer->file);
    release(&writer->model);
    memory_free(writer->piece);
    memory_free(writer);
}

const Codec tercet_codec = {tc_error_message,
                            {open_nifti, read_nifti, close_nifti},
                            {create_nifti, write_nifti_row, finish_nifti, discard_nifti}};
