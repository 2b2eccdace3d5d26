/* GDCM trusts a stream to be whole and to match its header, so both are checked first. */
#include "plugins/dicom_frame.h"

#include <string.h>

#include "core/memory.h"
#include "plugins/gdcm.h"

#define SYNTAX_ROOT "1.2.840.10008.1.2."

enum {
    RLE_HEADER_BYTES = 64,
    MOST_PADDING = 8
};

typedef struct StreamSize {
    uint32_t width, height, samples, bits;
} StreamSize;

static tc_status fail_in(const char *syntax, const char *fault) {
    const char *name = gdcm_syntax_name(syntax);
    return FAIL(TC_BAD_DATA, "the pixels %s (transfer syntax %s, %s)", fault, syntax,
                name ? name : "unknown");
}

tc_status frame_check_syntax(const char *syntax) {
    static const char *const known[] = {"5",    "4.50", "4.51", "4.57", "4.70",
                                        "4.80", "4.81", "4.90", "4.91"};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strncmp(syntax, SYNTAX_ROOT, strlen(SYNTAX_ROOT)) == 0 &&
            strcmp(syntax + strlen(SYNTAX_ROOT), known[i]) == 0)
            return TC_OK;
    return fail_in(syntax, "are compressed in a way that cannot be read");
}

static uint32_t big_endian(const uint8_t *bytes, int size) {
    uint32_t value = 0;
    while (size--)
        value = value << 8 | *bytes++;
    return value;
}

/* From the frame header of JPEG or JPEG-LS. */
static StreamSize size_of_jpeg(const uint8_t *bytes, size_t size) {
    for (size_t at = 2; at + 10 <= size && bytes[at] == 0xff;) {
        const uint8_t *segment = bytes + at;
        if ((segment[1] >= 0xc0 && segment[1] <= 0xc3) || segment[1] == 0xf7)
            return (StreamSize){big_endian(segment + 7, 2), big_endian(segment + 5, 2), segment[9],
                                segment[4]};
        at += segment[1] == 0xff ? 1 : 2 + big_endian(segment + 2, 2);
    }
    return (StreamSize){0};
}

static StreamSize size_of_jpeg_2000(const uint8_t *bytes, size_t size) {
    const uint8_t *start = memmem(bytes, size, "\xff\x4f\xff\x51", 4);
    if (!start || start + 43 > bytes + size)
        return (StreamSize){0};
    return (StreamSize){big_endian(start + 8, 4) - big_endian(start + 16, 4),
                        big_endian(start + 12, 4) - big_endian(start + 20, 4),
                        big_endian(start + 40, 2), (start[42] & 0x7fU) + 1};
}

static tc_status check_stream(const char *syntax, const Raster *raster, const uint8_t *bytes,
                              size_t size) {
    if (size < MOST_PADDING || !memmem(bytes + size - MOST_PADDING, MOST_PADDING, "\xff\xd9", 2))
        return fail_in(syntax, "are cut short");
    const StreamSize stream =
        bytes[1] == 0xd8 ? size_of_jpeg(bytes, size) : size_of_jpeg_2000(bytes, size);
    if (stream.width != raster->width || stream.height != raster->height ||
        (int)stream.samples != raster->samples ||
        (int)(stream.bits + 7) / 8 != raster->sample_bytes)
        return fail_in(syntax, "do not match the header");
    return TC_OK;
}

static tc_status check_rle(const char *syntax, const Raster *raster, const uint8_t *bytes,
                           size_t size) {
    if (size <= RLE_HEADER_BYTES || bytes[0] != raster_pixel_bytes(raster) ||
        memcmp(bytes + 1, "\0\0\0\x40\0\0\0", 7) != 0)
        return fail_in(syntax, "do not match the header");
    return TC_OK;
}

tc_status frame_decode(const DicomHeader *header, const Raster *raster, const uint8_t *bytes,
                       size_t size, void *samples) {
    const char *syntax = header->syntax;
    TRY(strcmp(syntax, SYNTAX_ROOT "5") == 0 ? check_rle(syntax, raster, bytes, size)
                                             : check_stream(syntax, raster, bytes, size));
    const CompressedFrame frame = {.syntax = syntax,
                                   .photometric =
                                       raster->samples == 1 ? "MONOCHROME2" : header->photometric,
                                   .width = header->columns,
                                   .height = header->rows,
                                   .samples = (unsigned short)raster->samples,
                                   .bits_allocated = header->bits_allocated,
                                   .bits_stored = (unsigned short)raster->bits,
                                   .is_signed = raster->kind == SAMPLE_SIGNED,
                                   .bytes = (const char *)bytes,
                                   .size = size};
    return gdcm_decode(&frame, samples) ? TC_OK : fail_in(syntax, "are damaged");
}
