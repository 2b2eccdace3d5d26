/* PNG, through libpng. */
#include <errno.h>
#include <png.h>
#include <string.h>

#include "core/memory.h"
#include "io/exif.h"
#include "io/format.h"

static const double MM_A_METRE = 1000;

enum {
    IS_LITTLE_ENDIAN = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
    /* Several times as fast as the default, and masks hardly grow. */
    COMPRESSION_LEVEL = 2
};

typedef struct Png {
    png_structp codec;
    png_infop info;
    FILE *file;
    bool is_writing;
    tc_status failure;
    int passes;
} Png;

static void on_error(png_structp codec, const char *text) {
    Png *png = png_get_error_ptr(codec);
    if (ferror(png->file))
        png->failure = FAIL(TC_FILE_FAILED, "%s", strerror(errno));
    else if (feof(png->file))
        png->failure = FAIL_CUT_SHORT();
    else
        png->failure = FAIL(TC_BAD_DATA, "bad PNG: %s", text);
    png_longjmp(codec, 1);
}

static void on_warning(png_structp codec, const char *text) {
    (void)codec;
    (void)text;
}

static tc_status start(const char *path, bool is_writing, void **state) {
    Png *png;
    TRY(ALLOCATE(png, 1));
    *state = png;
    png->is_writing = is_writing;
    png->file = fopen(path, is_writing ? "wbe" : "rbe");
    if (!png->file)
        return FAIL(TC_FILE_FAILED, "%s", strerror(errno));
    png->codec = is_writing
                     ? png_create_write_struct(PNG_LIBPNG_VER_STRING, png, on_error, on_warning)
                     : png_create_read_struct(PNG_LIBPNG_VER_STRING, png, on_error, on_warning);
    png->info = png_create_info_struct(png->codec);
    if (!png->info)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    png_init_io(png->codec, png->file);
    png_set_user_limits(png->codec, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours are checked later */
    return TC_OK;
}

static void close_png(void *state) {
    Png *png = state;
    if (png->is_writing)
        png_destroy_write_struct(&png->codec, &png->info);
    else
        png_destroy_read_struct(&png->codec, &png->info, NULL);
    if (png->file)
        fclose(png->file);
    memory_free(png);
}

/* ---- Reading ---- */

static tc_status describe(Png *png, int64_t file_size, Raster *raster) {
    const int type = png_get_color_type(png->codec, png->info);
    const int bits = png_get_bit_depth(png->codec, png->info);
    *raster = (Raster){.width = png_get_image_width(png->codec, png->info),
                       .height = png_get_image_height(png->codec, png->info),
                       .frames = 1,
                       .samples = png_get_channels(png->codec, png->info),
                       .sample_bytes = bits == 16 ? 2 : 1,
                       .colour = type & PNG_COLOR_MASK_COLOR ? COLOUR_RGB : COLOUR_GREY,
                       .access = png->passes > 1 ? ACCESS_WHOLE_FRAMES : ACCESS_NEXT_ROWS,
                       .bits = bits,
                       .stretched = type == PNG_COLOR_TYPE_GRAY && bits < 8};
    TRY(raster_check_size(raster));
    if (raster->width * raster->height * raster->samples * bits / 8 / DEFLATE_BEST_RATIO >
        file_size)
        return FAIL_CUT_SHORT();

    if (type == PNG_COLOR_TYPE_PALETTE) {
        png_colorp palette = NULL;
        png_get_PLTE(png->codec, png->info, &palette, &raster->colours);
        raster->colour = COLOUR_PALETTE;
        raster->palette = (const uint8_t *)palette;
    }
    const png_uint_32 density[] = {png_get_x_pixels_per_meter(png->codec, png->info),
                                   png_get_y_pixels_per_meter(png->codec, png->info)};
    for (int axis = 0; axis < 2; axis++)
        raster->spacing[axis] = density[axis] ? MM_A_METRE / density[axis] : 0;

    png_bytep exif;
    png_uint_32 exif_size;
    if (png_get_eXIf_1(png->codec, png->info, &exif_size, &exif))
        return exif_orientation(exif, exif_size, &raster->orientation);
    return TC_OK;
}

static tc_status read_header(Png *png, int64_t file_size, Raster *raster) {
    if (setjmp(png_jmpbuf(png->codec)))
        return png->failure;
    png_read_info(png->codec, png->info);
    png_set_packing(png->codec);
    if (IS_LITTLE_ENDIAN)
        png_set_swap(png->codec);
    png->passes = png_set_interlace_handling(png->codec);
    return describe(png, file_size, raster);
}

static tc_status open_png(const char *path, int64_t file_size, Raster *raster, void **state) {
    TRY(start(path, false, state));
    return read_header(*state, file_size, raster);
}

static void decode_rows(Png *png, int first_row, int rows, uint8_t *samples) {
    if (first_row == 0)
        png_read_update_info(png->codec, png->info);
    const size_t row_bytes = png_get_rowbytes(png->codec, png->info);
    for (int pass = 0; pass < png->passes; pass++)
        for (int y = 0; y < rows; y++)
            png_read_row(png->codec, samples + y * row_bytes, NULL);
    if (first_row + rows == (int)png_get_image_height(png->codec, png->info))
        png_read_end(png->codec, NULL);
}

static tc_status read_png(void *state, int frame, int first_row, int rows, void *samples) {
    (void)frame;
    Png *png = state;
    if (setjmp(png_jmpbuf(png->codec)))
        return png->failure;
    decode_rows(png, first_row, rows, samples);
    return TC_OK;
}

/* ---- Writing ---- */

static void encode_header(Png *png, const Sheet *sheet) {
    static const int types[] = {[TC_PIXEL_GREY8] = PNG_COLOR_TYPE_GRAY,
                                [TC_PIXEL_GREY16] = PNG_COLOR_TYPE_GRAY,
                                [TC_PIXEL_RGB8] = PNG_COLOR_TYPE_RGB,
                                [TC_PIXEL_PALETTE8] = PNG_COLOR_TYPE_PALETTE};
    png_set_IHDR(png->codec, png->info, sheet->width, sheet->height,
                 sheet->pixel == TC_PIXEL_GREY16 ? 16 : 8, types[sheet->pixel], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (sheet->pixel == TC_PIXEL_PALETTE8)
        png_set_PLTE(png->codec, png->info, (png_const_colorp)sheet->palette, sheet->colours);
    else
        png_set_filter(png->codec, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_UP);

    const double across = MM_A_METRE / sheet->spacing[0] + 0.5;
    const double down = MM_A_METRE / sheet->spacing[1] + 0.5;
    if (across >= 1 && across < PNG_UINT_31_MAX && down >= 1 && down < PNG_UINT_31_MAX)
        png_set_pHYs(png->codec, png->info, (png_uint_32)across, (png_uint_32)down,
                     PNG_RESOLUTION_METER);
    png_set_compression_level(png->codec, COMPRESSION_LEVEL);
    png_write_info(png->codec, png->info);
    if (IS_LITTLE_ENDIAN)
        png_set_swap(png->codec);
}

static tc_status write_header(Png *png, const Sheet *sheet) {
    if (setjmp(png_jmpbuf(png->codec)))
        return png->failure;
    encode_header(png, sheet);
    return TC_OK;
}

static tc_status create_png(const char *path, const Sheet *sheet, void **state) {
    REQUIRE(sheet->frames == 1, "a PNG cannot hold %d frames; write a .tif", sheet->frames);
    TRY(start(path, true, state));
    return write_header(*state, sheet);
}

static tc_status write_png_row(void *state, int frame, int row, const void *pixels) {
    (void)frame;
    (void)row;
    Png *png = state;
    if (setjmp(png_jmpbuf(png->codec)))
        return png->failure;
    png_write_row(png->codec, pixels);
    return TC_OK;
}

static tc_status finish_png(void *state) {
    Png *png = state;
    if (setjmp(png_jmpbuf(png->codec)))
        return png->failure;
    png_write_end(png->codec, NULL);
    return fflush(png->file) == 0 ? TC_OK : FAIL(TC_FILE_FAILED, "%s", strerror(errno));
}

const Codec png_codec = {tc_error_message,
                         {open_png, read_png, close_png},
                         {create_png, write_png_row, finish_png, close_png}};
