/* DICOM pixels: plain ones straight from the file, and compressed ones a frame at a time. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/memory.h"
#include "plugins/dicom_frame.h"

#define BIG_ENDIAN_SYNTAX "1.2.840.10008.1.2.2"
#define DEFLATED_SYNTAX "1.2.840.10008.1.2.1.99"

typedef struct Fragment {
    int64_t start, frame;
    uint32_t size;
} Fragment;

typedef struct Dicom {
    Flat flat;
    DicomHeader header;
    Raster raster;
    Fragment *fragments; /* NULL unless the pixels are compressed */
    size_t fragment_count;
} Dicom;

static tc_status pump(Flat *flat, z_stream *stream, int copy) {
    uint8_t input[16 << 10];
    uint8_t output[16 << 10];
    for (int code = Z_OK; code != Z_STREAM_END;) {
        if (stream->avail_in == 0) {
            stream->next_in = input;
            stream->avail_in = (uInt)gzfread(input, 1, sizeof input, flat->file);
        }
        stream->next_out = output;
        stream->avail_out = sizeof output;
        code = inflate(stream, Z_NO_FLUSH);
        if (code != Z_OK && code != Z_STREAM_END)
            return FAIL(TC_BAD_DATA, "the deflated DICOM is damaged or cut short");
        TRY(piece_check_size((double)stream->total_out));
        const size_t size = sizeof output - stream->avail_out;
        if (write(copy, output, size) != (ssize_t)size)
            return FAIL(TC_OUT_OF_MEMORY, "%s", strerror(errno));
    }
    return TC_OK;
}

/* Goes on with an inflated copy of the rest of the file, in memory. */
static tc_status inflate_rest(Walker *walker) {
    const int copy = memfd_create("dicom", MFD_CLOEXEC);
    if (copy < 0)
        return FAIL(TC_FILE_FAILED, "%s", strerror(errno));
    z_stream stream = {0};
    const tc_status status = inflateInit2(&stream, -MAX_WBITS) == Z_OK
                                 ? pump(walker->flat, &stream, copy)
                                 : FAIL(TC_OUT_OF_MEMORY, "out of memory");
    walker->file_size = (int64_t)stream.total_out;
    inflateEnd(&stream);
    lseek(copy, 0, SEEK_SET);
    gzclose(walker->flat->file);
    walker->flat->file = gzdopen(copy, "rb");
    if (walker->flat->file)
        return status;
    close(copy);
    return FAIL(TC_OUT_OF_MEMORY, "out of memory");
}

static tc_status read_fragment(Dicom *dicom, const Fragment *fragment, void *bytes, size_t size) {
    if (gzseek(dicom->flat.file, fragment->start, SEEK_SET) < 0)
        return FAIL_CUT_SHORT();
    return flat_take(&dicom->flat, bytes, size);
}

/* Where frames are split, each starts with the opening marker of JPEG or JPEG 2000. */
static tc_status assign_frames(Dicom *dicom) {
    const int64_t frames = dicom->raster.frames;
    int64_t frame = -1;
    for (size_t i = 0; i < dicom->fragment_count; i++) {
        Fragment *fragment = &dicom->fragments[i];
        bool starts_frame = i == 0 || (int64_t)dicom->fragment_count == frames;
        if (!starts_frame && frames > 1 && fragment->size >= 3) {
            uint8_t lead[3];
            TRY(read_fragment(dicom, fragment, lead, sizeof lead));
            starts_frame =
                lead[0] == 0xff && (lead[1] == 0xd8 || lead[1] == 0x4f) && lead[2] == 0xff;
        }
        fragment->frame = frame += starts_frame;
    }
    if (frame + 1 < frames)
        return FAIL(TC_BAD_DATA, "holds %d of its %d frames", (int)frame + 1, (int)frames);
    return TC_OK;
}

static tc_status find_fragments(Dicom *dicom, Walker *walker) {
    TRY(frame_check_syntax(dicom->header.syntax));
    TRY(frame_check_room(dicom->header.syntax, &dicom->raster, walker->file_size));
    Element item;
    int64_t start;
    TRY(walker_fragment(walker, &item, &start)); /* a table of offsets, which is often empty */
    while (item.tag == TAG_ITEM) {
        if (dicom->fragment_count % 256 == 0) {
            Fragment *more =
                memory_resized(dicom->fragments, dicom->fragment_count + 256, sizeof *more);
            if (!more)
                return TC_OUT_OF_MEMORY;
            dicom->fragments = more;
        }
        TRY(walker_fragment(walker, &item, &start));
        if (item.tag == TAG_ITEM)
            dicom->fragments[dicom->fragment_count++] = (Fragment){start, 0, item.length};
    }
    return assign_frames(dicom);
}

static bool shares_chroma(const Dicom *dicom) {
    return !dicom->fragments && dicom->raster.samples == 3 &&
           header_is(&dicom->header, "YBR_FULL_422");
}

static tc_status place_plain_pixels(Dicom *dicom, const Walker *walker, const Element *pixels) {
    Raster stored = dicom->raster;
    stored.samples -= shares_chroma(dicom);
    FlatLayout layout = flat_plain_layout(&stored);
    if (dicom->header.planar && stored.samples == 3) {
        layout.grid.column_step /= 3;
        layout.grid.row_step /= 3;
        layout.grid.sample_step = layout.frame_step / 3;
    }
    if (walker->is_big_endian && stored.sample_bytes != 2 && strcmp(pixels->type, "OW") == 0)
        return FAIL(TC_BAD_DATA,
                    "%d-bit pixels in big-endian words cannot be read (transfer "
                    "syntax " BIG_ENDIAN_SYNTAX ")",
                    8 * stored.sample_bytes);
    if (pixels->length < stored.frames * layout.frame_step ||
        (stored.samples == 2 && stored.width % 2))
        return FAIL(TC_BAD_DATA, "the DICOM pixels are fewer than the header says");
    return flat_place(&dicom->flat, layout, stored.frames, gztell(dicom->flat.file),
                      walker->is_big_endian, walker->file_size);
}

static tc_status open_dicom(const char *path, int64_t file_size, Raster *raster, void **state) {
    Dicom *dicom;
    TRY(ALLOCATE(dicom, 1));
    *state = dicom;
    DicomHeader *header = &dicom->header;
    header->second_position[0] = NAN;
    TRY(flat_open(&dicom->flat, path));
    Walker walker = {&dicom->flat, file_size, .visit = header_visit, .context = header};
    TRY(walker_meta(&walker));
    walker.is_big_endian = strcmp(header->syntax, BIG_ENDIAN_SYNTAX) == 0;
    if (strcmp(header->syntax, DEFLATED_SYNTAX) == 0)
        TRY(inflate_rest(&walker));
    Element pixels;
    TRY(walker_body(&walker, &pixels));
    TRY(header_describe(header, walker.is_big_endian, &dicom->raster));
    *raster = dicom->raster;
    if (pixels.length != UNDEFINED_LENGTH)
        return place_plain_pixels(dicom, &walker, &pixels);
    raster->access = ACCESS_WHOLE_FRAMES;
    return find_fragments(dicom, &walker);
}

static tc_status read_compressed(Dicom *dicom, int frame, void *samples, bool *is_ybr) {
    const Fragment *first = dicom->fragments + frame;
    const Fragment *const last = dicom->fragments + dicom->fragment_count - 1;
    while (first->frame < frame)
        first++;
    int64_t size = 0;
    const Fragment *end = first;
    for (; end <= last && end->frame == frame; end++)
        size += end->size;
    TRY(piece_check_size((double)size));
    AUTO_FREE uint8_t *bytes = NULL;
    TRY(ALLOCATE(bytes, (size_t)size));
    for (uint8_t *to = bytes; first < end; to += first++->size)
        TRY(read_fragment(dicom, first, to, first->size));
    return frame_decode(&dicom->header, &dicom->raster, bytes, (size_t)size, samples, is_ybr);
}

/* From Y Y Cb Cr for each pair of pixels, in place. */
static void spread_chroma(uint8_t *samples, size_t pixels) {
    for (size_t pair = pixels / 2; pair--;) {
        const uint8_t *from = samples + 4 * pair;
        const uint8_t spread[] = {from[0], from[2], from[3], from[1], from[2], from[3]};
        memcpy(samples + 6 * pair, spread, sizeof spread);
    }
}

static uint8_t to_byte(double value) {
    return (uint8_t)(fmin(fmax(value, 0), UINT8_MAX) + 0.5);
}

static void ybr_to_rgb(uint8_t *samples, size_t pixels) {
    for (uint8_t *pixel = samples; pixels--; pixel += 3) {
        const double y = pixel[0];
        const double blue = pixel[1] - 128;
        const double red = pixel[2] - 128;
        pixel[0] = to_byte(y + 1.402 * red);
        pixel[1] = to_byte(y - 0.344136 * blue - 0.714136 * red);
        pixel[2] = to_byte(y + 1.772 * blue);
    }
}

static tc_status read_dicom(void *state, int frame, int first_row, int rows, void *samples) {
    Dicom *dicom = state;
    const size_t pixels = (size_t)(rows * dicom->raster.width);
    bool is_ybr =
        dicom->raster.samples == 3 && strncmp(dicom->header.photometric, "YBR_FULL", 8) == 0;
    TRY(dicom->fragments ? read_compressed(dicom, frame, samples, &is_ybr)
                         : flat_read(&dicom->flat, frame, first_row, rows, samples));
    if (shares_chroma(dicom))
        spread_chroma(samples, pixels);
    if (is_ybr)
        ybr_to_rgb(samples, pixels);
    return TC_OK;
}

static void close_dicom(void *state) {
    Dicom *dicom = state;
    flat_close(&dicom->flat);
    header_release(&dicom->header);
    memory_free(dicom->fragments);
    memory_free(dicom);
}

const Codec tercet_codec = {tc_error_message, .decoder = {open_dicom, read_dicom, close_dicom}};
