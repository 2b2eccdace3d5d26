/* Pictures out, row by row, to a draft that takes the file's place when it is whole. */
#include <inttypes.h>
#include <string.h>

#include "core/file.h"
#include "core/memory.h"
#include "io/format.h"
#include "io/picture.h"

struct tc_writer {
    char *path;
    Draft draft;
    const Codec *codec;
    void *encoder; /* NULL once finished or failed */
    size_t row_bytes;
    int height;
    uint64_t rows, rows_written;
};

const char *tc_picture_mask_extension(const tc_picture *picture) {
    const tc_picture_info *info = &picture->info;
    if (info->format == TC_FORMAT_NIFTI && picture->files->count == 1)
        return ".nii.gz";
    return info->format == TC_FORMAT_TIFF || info->frames > 1 ? ".tif" : ".png";
}

static tc_status lay_out(const char *path, const tc_canvas *canvas, tc_format format,
                         Sheet *sheet) {
    static const int pixel_bytes[] = {
        [TC_PIXEL_GREY8] = 1, [TC_PIXEL_GREY16] = 2, [TC_PIXEL_RGB8] = 3, [TC_PIXEL_PALETTE8] = 1};
    REQUIRE((size_t)canvas->pixel < COUNT_OF(pixel_bytes), "%s: unknown kind of pixel", path);
    REQUIRE(canvas->pixel != TC_PIXEL_PALETTE8 ||
                (canvas->palette && canvas->colours >= 1 && canvas->colours <= 256),
            "%s: a palette needs 1 to 256 colours", path);
    *sheet = (Sheet){.pixel = canvas->pixel,
                     .width = canvas->width,
                     .height = canvas->height,
                     .frames = canvas->frames ? canvas->frames : 1,
                     .palette = canvas->palette,
                     .colours = canvas->colours,
                     .gzipped = name_ends_with(path, ".gz")};
    if (canvas->over) {
        const tc_picture_info *info = &canvas->over->info;
        sheet->width = info->width;
        sheet->height = info->height;
        sheet->frames = info->frames;
        memcpy(sheet->spacing, info->spacing, sizeof sheet->spacing);
        if (info->format == format && canvas->over->files->count == 1)
            sheet->model = canvas->over->files->paths[0];
    }
    const tc_status status = raster_check_size(&(Raster){
        .width = sheet->width, .height = sheet->height, .frames = sheet->frames, .samples = 1});
    if (status != TC_OK)
        return FAIL(status == TC_TOO_LARGE ? status : TC_INVALID, "%s: %s", path,
                    tc_error_message());
    sheet->row_bytes = (size_t)sheet->width * pixel_bytes[sheet->pixel];
    return TC_OK;
}

static tc_status set_up(tc_writer *writer, const char *path, const tc_canvas *canvas) {
    tc_format format;
    REQUIRE(format_of_name(path, &format) &&
                (format == TC_FORMAT_PNG || format == TC_FORMAT_TIFF || format == TC_FORMAT_NIFTI),
            "%s: the name must end in .png, .tif, .tiff, .nii or .nii.gz", path);
    Sheet sheet;
    TRY(lay_out(path, canvas, format, &sheet));
    for (size_t i = 0; canvas->over && i < canvas->over->files->count; i++)
        TRY(file_check_distinct(path, canvas->over->files->paths[i]));
    TRY(format_codec(format, path, &writer->codec));
    writer->row_bytes = sheet.row_bytes;
    writer->height = sheet.height;
    writer->rows = (uint64_t)sheet.height * sheet.frames;
    writer->path = memory_printf("%s", path);
    if (!writer->path)
        return TC_OUT_OF_MEMORY;
    TRY(file_begin(writer->path, &writer->draft));
    return CODEC_CALL(writer->codec, path,
                      encoder.open(writer->draft.handle, &sheet, &writer->encoder));
}

tc_status tc_writer_create(const char *path, const tc_canvas *canvas, tc_writer **writer) {
    REQUIRE(writer, "tc_writer_create needs a place for the writer");
    *writer = NULL;
    REQUIRE(path && canvas, "tc_writer_create needs a path and a canvas");
    TRY(ALLOCATE(*writer, 1));
    const tc_status status = set_up(*writer, path, canvas);
    if (status != TC_OK) {
        tc_writer_destroy(*writer);
        *writer = NULL;
    }
    return status;
}

static void close_encoder(tc_writer *writer) {
    if (writer->encoder)
        writer->codec->encoder.close(writer->encoder);
    writer->encoder = NULL;
}

tc_status tc_writer_append(tc_writer *writer, const void *pixels, size_t rows) {
    REQUIRE(writer && writer->encoder && pixels, "tc_writer_append needs an open writer and rows");
    REQUIRE(rows <= writer->rows - writer->rows_written, "%s: more rows than the picture has",
            writer->path);
    for (size_t i = 0; i < rows; i++, writer->rows_written++) {
        const int frame = (int)(writer->rows_written / writer->height);
        const int row = (int)(writer->rows_written % writer->height);
        const void *from = (const char *)pixels + i * writer->row_bytes;
        const tc_status status = CODEC_CALL(writer->codec, writer->path,
                                            encoder.write_row(writer->encoder, frame, row, from));
        if (status != TC_OK) {
            close_encoder(writer);
            return status;
        }
    }
    return TC_OK;
}

tc_status tc_writer_finish(tc_writer *writer) {
    REQUIRE(writer && writer->encoder, "tc_writer_finish needs an open writer");
    REQUIRE(writer->rows_written == writer->rows, "%s: has %" PRIu64 " of its %" PRIu64 " rows",
            writer->path, writer->rows_written, writer->rows);
    const tc_status status =
        CODEC_CALL(writer->codec, writer->path, encoder.finish(writer->encoder));
    close_encoder(writer);
    TRY(status);
    return file_commit(&writer->draft);
}

void tc_writer_destroy(tc_writer *writer) {
    if (!writer)
        return;
    close_encoder(writer);
    file_discard(&writer->draft);
    memory_free(writer->path);
    memory_free(writer);
}

tc_status tc_picture_write(const char *path, const tc_canvas *canvas, const void *pixels) {
    tc_writer *writer;
    TRY(tc_writer_create(path, canvas, &writer));
    tc_status status = tc_writer_append(writer, pixels, (size_t)writer->rows);
    if (status == TC_OK)
        status = tc_writer_finish(writer);
    tc_writer_destroy(writer);
    return status;
}
