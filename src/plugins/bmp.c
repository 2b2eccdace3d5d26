/* BMP, through stb_image. That would fill a short file with black and hide a palette's indices, so
 * the size is checked here, and it is given a palette in which each entry is its own index. */
#include <stb_image.h>
#include <string.h>

#include "core/file.h"
#include "core/memory.h"
#include "io/codec.h"

enum {
    FILE_HEADER_BYTES = 14,
    OS2_HEADER_BYTES = 12,
    LEAST_FILE_BYTES = 30,
    BIT_FIELDS = 3
};

typedef struct Bmp {
    char *contents;
    size_t size;
    int width, height, samples;
    uint8_t palette[256][3];
} Bmp;

static int64_t field(const Bmp *bmp, size_t offset, int bytes) {
    int64_t value = 0;
    while (bytes--)
        value =
            value << 8 | (offset + bytes < bmp->size ? (uint8_t)bmp->contents[offset + bytes] : 0);
    return value;
}

static void swap_palette(Bmp *bmp, int64_t start, int64_t end, int entry_bytes, Raster *raster) {
    uint8_t *entry = (uint8_t *)bmp->contents + start;
    int count = 0;
    for (; count < 256 && start + (count + 1) * entry_bytes <= end; count++, entry += entry_bytes)
        for (int c = 0; c < 3; c++) {
            bmp->palette[count][2 - c] = entry[c];
            entry[c] = (uint8_t)count;
        }
    raster->colour = COLOUR_PALETTE;
    raster->palette = bmp->palette[0];
    raster->colours = count;
}

static tc_status open_bmp(const char *path, int64_t file_size, Raster *raster, void **state) {
    Bmp *bmp;
    TRY(ALLOCATE(bmp, 1));
    *state = bmp;
    TRY(piece_check_size((double)file_size));
    TRY(file_read(path, TC_MAX_PIECE_BYTES, &bmp->contents, &bmp->size));
    if (bmp->size < LEAST_FILE_BYTES)
        return FAIL_CUT_SHORT();

    const int64_t start = field(bmp, 10, 4);
    const int64_t header_bytes = field(bmp, 14, 4);
    const bool is_os2 = header_bytes == OS2_HEADER_BYTES;
    const int64_t bits = field(bmp, is_os2 ? 24 : 28, 2);
    const int64_t compression = is_os2 ? 0 : field(bmp, 30, 4);
    const int64_t height = is_os2 ? field(bmp, 20, 2) : (int32_t)field(bmp, 22, 4);
    *raster = (Raster){.width = field(bmp, 18, is_os2 ? 2 : 4),
                       .height = height < 0 ? -height : height,
                       .frames = 1,
                       .samples = bits <= 8 ? 1 : 3,
                       .sample_bytes = 1,
                       .colour = COLOUR_RGB,
                       .access = ACCESS_WHOLE_FRAMES};
    TRY(raster_check_size(raster));
    if (compression != 0 && compression != BIT_FIELDS)
        return FAIL(TC_BAD_DATA, "a compressed BMP cannot be read; save it as PNG");
    if (start + (raster->width * bits + 31) / 32 * 4 * raster->height > (int64_t)bmp->size)
        return FAIL_CUT_SHORT();
    if (bits <= 8)
        swap_palette(bmp, FILE_HEADER_BYTES + header_bytes, start, is_os2 ? 3 : 4, raster);
    bmp->width = (int)raster->width;
    bmp->height = (int)raster->height;
    bmp->samples = raster->samples;
    return TC_OK;
}

static tc_status read_bmp(void *state, int frame, int first_row, int rows, void *samples) {
    (void)frame;
    (void)first_row;
    const Bmp *bmp = state;
    int width = 0;
    int height = 0;
    stbi_uc *pixels = stbi_load_from_memory((const stbi_uc *)bmp->contents, (int)bmp->size, &width,
                                            &height, NULL, bmp->samples);
    if (!pixels)
        return FAIL(TC_BAD_DATA, "bad BMP: %s", stbi_failure_reason());
    const bool is_as_described = width == bmp->width && height == bmp->height;
    if (is_as_described)
        memcpy(samples, pixels, (size_t)rows * width * bmp->samples);
    stbi_image_free(pixels);
    return is_as_described ? TC_OK : FAIL(TC_BAD_DATA, "bad BMP: its size is unclear");
}

static void close_bmp(void *state) {
    memory_free(((Bmp *)state)->contents);
    memory_free(state);
}

const Codec tercet_codec = {tc_error_message, .decoder = {open_bmp, read_bmp, close_bmp}};
