/* Pictures out, row by row, to a draft that takes the file's place when it is whole. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"
#include "io/format.h"
#include "io/picture.h"

struct tc_writer {
    char *path;
    char *draft; /* NULL unless it exists */
    int draft_file;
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

static tc_status fail_on(const char *path) {
    return FAIL(TC_FILE_FAILED, "%s: %s", path, strerror(errno));
}

static tc_status check_replaceable(const char *path, const tc_picture *over) {
    struct stat old;
    if (stat(path, &old) != 0)
        return TC_OK;
    if (!S_ISREG(old.st_mode))
        return FAIL(TC_FILE_FAILED, "%s: exists, and is not a regular file", path);
    for (size_t i = 0; over && i < over->files->count; i++) {
        struct stat input;
        if (stat(over->files->paths[i], &input) == 0 && input.st_dev == old.st_dev &&
            input.st_ino == old.st_ino)
            return FAIL(TC_FILE_FAILED, "%s: is an input, and will not be overwritten", path);
    }
    return TC_OK;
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

/* The draft is hidden, so that no listing takes it for a picture. */
static tc_status create_draft(tc_writer *writer) {
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return fail_on(writer->path);
    const int folder_length = (int)(basename(writer->path) - writer->path);
    char *draft = memory_printf("%.*s.draft-%016" PRIx64, folder_length, writer->path, unique);
    if (!draft)
        return TC_OUT_OF_MEMORY;
    writer->draft_file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (writer->draft_file < 0) {
        const tc_status status = fail_on(writer->path);
        memory_free(draft);
        return status;
    }
    writer->draft = draft;
    return TC_OK;
}

static tc_status set_up(tc_writer *writer, const char *path, const tc_canvas *canvas) {
    tc_format format;
    REQUIRE(format_of_name(path, &format) &&
                (format == TC_FORMAT_PNG || format == TC_FORMAT_TIFF || format == TC_FORMAT_NIFTI),
            "%s: the name must end in .png, .tif, .tiff, .nii or .nii.gz", path);
    Sheet sheet;
    TRY(lay_out(path, canvas, format, &sheet));
    TRY(check_replaceable(path, canvas->over));
    TRY(format_codec(format, path, &writer->codec));
    writer->row_bytes = sheet.row_bytes;
    writer->height = sheet.height;
    writer->rows = (uint64_t)sheet.height * sheet.frames;
    writer->path = memory_printf("%s", path);
    if (!writer->path)
        return TC_OUT_OF_MEMORY;
    TRY(create_draft(writer));
    return CODEC_CALL(writer->codec, path, encoder.open(writer->draft, &sheet, &writer->encoder));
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

static void forget_draft(tc_writer *writer) {
    close(writer->draft_file);
    memory_free(writer->draft);
    writer->draft = NULL;
}

tc_status tc_writer_finish(tc_writer *writer) {
    REQUIRE(writer && writer->encoder, "tc_writer_finish needs an open writer");
    REQUIRE(writer->rows_written == writer->rows, "%s: has %" PRIu64 " of its %" PRIu64 " rows",
            writer->path, writer->rows_written, writer->rows);
    const tc_status status =
        CODEC_CALL(writer->codec, writer->path, encoder.finish(writer->encoder));
    close_encoder(writer);
    TRY(status);
    if (fsync(writer->draft_file) != 0 || rename(writer->draft, writer->path) != 0)
        return fail_on(writer->path);
    forget_draft(writer);
    return TC_OK;
}

void tc_writer_destroy(tc_writer *writer) {
    if (!writer)
        return;
    close_encoder(writer);
    if (writer->draft) {
        unlink(writer->draft);
        forget_draft(writer);
    }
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
