/* GDCM trusts a stream to be whole and to match its header, so both are checked first. */
#include "plugins/dicom_frame.h"

#include <string.h>

#include "core/memory.h"
#include "plugins/gdcm.h"

#define SYNTAX_ROOT "1.2.840.10008.1.2."

enum {
    MOST_PADDING = 8
};

typedef struct Stream {
    uint32_t width, height, samples, bits;
    bool is_lossy_jpeg, is_jfif;
} Stream;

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

static bool is_rle(const char *syntax) {
    return strcmp(syntax, SYNTAX_ROOT "5") == 0;
}

/* At best, two bytes stand for a run of 128. */
tc_status frame_check_room(const char *syntax, const Raster *raster, int64_t file_size) {
    const double bytes = (double)raster->width * (double)raster->height * (double)raster->frames *
                         (double)raster_pixel_bytes(raster);
    return is_rle(syntax) && bytes / 64 > (double)file_size ? fail_in(syntax, "are cut short")
                                                            : TC_OK;
}

static uint32_t big_endian(const uint8_t *bytes, int size) {
    uint32_t value = 0;
    while (size--)
        value = value << 8 | *bytes++;
    return value;
}

/* JPEG or JPEG-LS. All zero unless its segments lead to a scan with nothing that libjpeg would warn
 * of, since GDCM aborts on such a warning. */
static Stream look_at_jpeg(const uint8_t *bytes, size_t size) {
    Stream stream = {0};
    for (size_t at = 2; at + 10 <= size && bytes[at] == 0xff && bytes[at + 1] != 0;) {
        const uint8_t *segment = bytes + at;
        const uint8_t marker = segment[1];
        const uint32_t length = big_endian(segment + 2, 2);
        if (marker == 0xda)
            return stream;
        if ((marker >= 0xc0 && marker <= 0xc3) || marker == 0xf7) {
            stream.bits = segment[4];
            stream.height = big_endian(segment + 5, 2);
            stream.width = big_endian(segment + 7, 2);
            stream.samples = segment[9];
            stream.is_lossy_jpeg = marker < 0xc3;
        }
        const bool is_jfif = marker == 0xe0 && memcmp(segment + 4, "JFIF", 5) == 0;
        const bool is_adobe = marker == 0xee && length >= 14 && at + 16 <= size &&
                              memcmp(segment + 4, "Adobe", 5) == 0;
        const bool stands_alone = marker == 1 || (marker >= 0xd0 && marker <= 0xd9);
        if ((is_jfif && segment[9] != 1) || (is_adobe && segment[15] > 1) || stands_alone)
            break;
        stream.is_jfif |= is_jfif;
        at += marker == 0xff ? 1 : 2 + length;
    }
    return (Stream){0};
}

static Stream look_at_jpeg_2000(const uint8_t *bytes, size_t size) {
    const uint8_t *start = memmem(bytes, size, "\xff\x4f\xff\x51", 4);
    if (!start || start + 43 > bytes + size)
        return (Stream){0};
    return (Stream){big_endian(start + 8, 4) - big_endian(start + 16, 4),
                    big_endian(start + 12, 4) - big_endian(start + 20, 4),
                    big_endian(start + 40, 2), .bits = (start[42] & 0x7fU) + 1};
}

static tc_status check_stream(const char *syntax, const Raster *raster, const uint8_t *bytes,
                              size_t size, Stream *stream) {
    if (size < MOST_PADDING || !memmem(bytes + size - MOST_PADDING, MOST_PADDING, "\xff\xd9", 2))
        return fail_in(syntax, "are cut short");
    *stream = bytes[1] == 0xd8 ? look_at_jpeg(bytes, size) : look_at_jpeg_2000(bytes, size);
    if (stream->width != raster->width || stream->height != raster->height ||
        (int)stream->samples != raster->samples ||
        (int)(stream->bits + 7) / 8 != raster->sample_bytes)
        return fail_in(syntax, stream->bits ? "do not match the header" : "are damaged");
    return TC_OK;
}

/* PackBits. False if the runs end before `count` bytes have been written, `step` apart. */
static bool expand_runs(const uint8_t *runs, const uint8_t *end, size_t count, size_t step,
                        uint8_t *to) {
    while (count > 0 && end - runs >= 2) {
        const size_t code = *runs++;
        if (code == 128)
            continue;
        const bool is_literal = code < 128;
        const size_t length = is_literal ? code + 1 : 257 - code;
        if (is_literal && length > (size_t)(end - runs))
            return false;
        for (size_t i = 0; i < length && count > 0; i++, count--, to += step)
            *to = runs[is_literal ? i : 0];
        runs += is_literal ? length : 1;
    }
    return count == 0;
}

/* Each byte of each sample has a segment, the highest first. GDCM mixes up those of deep colour. */
static tc_status decode_rle(const char *syntax, const Raster *raster, const uint8_t *bytes,
                            size_t size, uint8_t *samples) {
    uint32_t header[16];
    const size_t segments = raster_pixel_bytes(raster);
    const size_t pixels = (size_t)(raster->width * raster->height);
    if (size < sizeof header)
        return fail_in(syntax, "are cut short");
    memcpy(header, bytes, sizeof header);
    if (IS_BIG_ENDIAN)
        grid_swap_bytes(header, COUNT_OF(header), sizeof *header);
    if (header[0] != segments)
        return fail_in(syntax, "do not match the header");
    for (size_t i = 0; i < segments; i++) {
        const size_t start = header[i + 1];
        const size_t end = i + 1 < segments ? header[i + 2] : size;
        if (start > end || end > size ||
            !expand_runs(bytes + start, bytes + end, pixels, segments, samples + i))
            return fail_in(syntax, "are damaged");
    }
    if (!IS_BIG_ENDIAN)
        grid_swap_bytes(samples, pixels * raster->samples, raster->sample_bytes);
    return TC_OK;
}

tc_status frame_decode(const DicomHeader *header, const Raster *raster, const uint8_t *bytes,
                       size_t size, void *samples, bool *is_ybr) {
    const char *syntax = header->syntax;
    if (is_rle(syntax))
        return decode_rle(syntax, raster, bytes, size, samples);
    Stream stream;
    TRY(check_stream(syntax, raster, bytes, size, &stream));
    const char *photometric = raster->samples == 1 ? "MONOCHROME2" : header->photometric;
    if (stream.is_lossy_jpeg && stream.is_jfif && raster_pixel_bytes(raster) == 3) {
        *is_ybr = true; /* as JFIF always is, though many a header says RGB */
        photometric = "YBR_FULL";
    }
    const CompressedFrame frame = {.syntax = syntax,
                                   .photometric = photometric,
                                   .width = header->columns,
                                   .height = header->rows,
                                   .samples = (unsigned short)raster->samples,
                                   .bits_allocated = header->bits_allocated,
                                   .bits_stored = (unsigned short)raster->bits,
                                   .is_signed = raster->kind == SAMPLE_SIGNED,
                                   .is_12_bit_jpeg = stream.is_lossy_jpeg && stream.bits == 12,
                                   .bytes = (const char *)bytes,
                                   .size = size};
    return gdcm_decode(&frame, samples) ? TC_OK : fail_in(syntax, "are damaged");
}
