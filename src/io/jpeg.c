/* JPEG, through libjpeg-turbo. It is always decoded at full size and with the accurate transform,
 * so that it gives the pixels that any other program would save from it. */
#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

#include "core/memory.h"
#include "io/exif.h"
#include "io/format.h"

enum {
    /* The fast Huffman decoder runs only while several kilobytes are at hand. */
    INPUT_BYTES = 64 << 10,
    ROWS_A_CALL = 16,
    /* Huffman coding spends at least one bit on a block of 64 pixels. */
    MOST_PIXELS_A_BYTE = 512
};

typedef struct Jpeg {
    struct jpeg_decompress_struct decompress;
    struct jpeg_error_mgr errors;
    struct jpeg_source_mgr input;
    jmp_buf escape;
    tc_status failure;
    FILE *file;
    uint8_t *buffer;
} Jpeg;

static _Noreturn void escape(Jpeg *jpeg, tc_status failure) {
    jpeg->failure = failure;
    longjmp(jpeg->escape, 1);
}

static void on_error(j_common_ptr common) {
    char text[JMSG_LENGTH_MAX];
    common->err->format_message(common, text);
    const bool is_memory = common->err->msg_code == JERR_OUT_OF_MEMORY;
    escape(common->client_data,
           FAIL(is_memory ? TC_OUT_OF_MEMORY : TC_BAD_DATA, "unreadable JPEG: %s", text));
}

/* libjpeg only warns of lost pixels, and paints them grey. */
static void on_message(j_common_ptr common, int level) {
    const int code = common->err->msg_code;
    const bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                             code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !is_harmless)
        on_error(common);
}

static boolean refill(j_decompress_ptr decompress) {
    Jpeg *jpeg = decompress->client_data;
    jpeg->input.next_input_byte = jpeg->buffer;
    jpeg->input.bytes_in_buffer = fread(jpeg->buffer, 1, INPUT_BYTES, jpeg->file);
    if (jpeg->input.bytes_in_buffer == 0)
        escape(jpeg,
               ferror(jpeg->file) ? FAIL(TC_FILE_FAILED, "%s", strerror(errno)) : FAIL_CUT_SHORT());
    return TRUE;
}

static void skip(j_decompress_ptr decompress, long count) {
    struct jpeg_source_mgr *input = decompress->src;
    size_t left = count > 0 ? (size_t)count : 0;
    while (left > input->bytes_in_buffer) {
        left -= input->bytes_in_buffer;
        refill(decompress);
    }
    input->next_input_byte += left;
    input->bytes_in_buffer -= left;
}

static void do_nothing(j_decompress_ptr decompress) {
    (void)decompress;
}

static tc_status find_orientation(const Jpeg *jpeg, int *orientation) {
    static const char mark[] = "Exif\0";
    for (jpeg_saved_marker_ptr block = jpeg->decompress.marker_list; block; block = block->next)
        if (block->data_length > sizeof mark && memcmp(block->data, mark, sizeof mark) == 0)
            return exif_orientation(block->data + sizeof mark, block->data_length - sizeof mark,
                                    orientation);
    return TC_OK;
}

static tc_status describe(Jpeg *jpeg, int64_t file_size, Raster *raster) {
    struct jpeg_decompress_struct *decompress = &jpeg->decompress;
    const int samples = decompress->num_components;
    if (samples != 1 && samples != 3 && samples != 4)
        return FAIL(TC_BAD_DATA, "a JPEG of %d channels is neither grey nor colour", samples);
    *raster = (Raster){.width = decompress->image_width,
                       .height = decompress->image_height,
                       .frames = 1,
                       .samples = samples,
                       .sample_bytes = 1,
                       .colour = samples == 1 ? COLOUR_GREY : COLOUR_RGB,
                       .access = ACCESS_NEXT_ROWS};
    if (samples == 4) {
        raster->colour = COLOUR_CMYK;
        raster->inverted = decompress->saw_Adobe_marker;
    }
    TRY(raster_check_size(raster));
    const int64_t pixels = raster->width * raster->height;
    if (!decompress->arith_code && pixels / MOST_PIXELS_A_BYTE > file_size)
        return FAIL_CUT_SHORT();
    if (jpeg_has_multiple_scans(decompress))
        TRY(piece_check_size((double)pixels * samples * sizeof(JCOEF)));
    return find_orientation(jpeg, &raster->orientation);
}

static tc_status read_header(Jpeg *jpeg, int64_t file_size, Raster *raster) {
    if (setjmp(jpeg->escape))
        return jpeg->failure;
    jpeg_create_decompress(&jpeg->decompress);
    jpeg->decompress.src = &jpeg->input;
    jpeg_save_markers(&jpeg->decompress, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_read_header(&jpeg->decompress, TRUE);
    return describe(jpeg, file_size, raster);
}

static tc_status open_jpeg(const char *path, int64_t file_size, Raster *raster, void **state) {
    Jpeg *jpeg;
    TRY(ALLOCATE(jpeg, 1));
    *state = jpeg;
    jpeg->buffer = memory_aligned(64, INPUT_BYTES);
    if (!jpeg->buffer)
        return TC_OUT_OF_MEMORY;
    jpeg->file = fopen(path, "rbe");
    if (!jpeg->file)
        return FAIL(TC_FILE_FAILED, "%s", strerror(errno));
    setvbuf(jpeg->file, NULL, _IONBF, 0);

    jpeg->decompress.client_data = jpeg;
    jpeg->decompress.err = jpeg_std_error(&jpeg->errors);
    jpeg->errors.error_exit = on_error;
    jpeg->errors.emit_message = on_message;
    jpeg->input = (struct jpeg_source_mgr){.init_source = do_nothing,
                                           .fill_input_buffer = refill,
                                           .skip_input_data = skip,
                                           .resync_to_restart = jpeg_resync_to_restart,
                                           .term_source = do_nothing};
    return read_header(jpeg, file_size, raster);
}

static void decode_rows(struct jpeg_decompress_struct *decompress, int rows, uint8_t *samples) {
    const size_t row_bytes = (size_t)decompress->output_width * decompress->output_components;
    for (int done = 0; done < rows;) {
        JSAMPROW pointers[ROWS_A_CALL];
        const int count = rows - done < ROWS_A_CALL ? rows - done : ROWS_A_CALL;
        for (int i = 0; i < count; i++)
            pointers[i] = samples + (done + i) * row_bytes;
        done += (int)jpeg_read_scanlines(decompress, pointers, count);
    }
}

static tc_status read_jpeg(void *state, int frame, int first_row, int rows, void *samples) {
    (void)frame;
    Jpeg *jpeg = state;
    if (setjmp(jpeg->escape))
        return jpeg->failure;
    if (first_row == 0)
        jpeg_start_decompress(&jpeg->decompress);
    decode_rows(&jpeg->decompress, rows, samples);
    if (jpeg->decompress.output_scanline == jpeg->decompress.output_height)
        jpeg_finish_decompress(&jpeg->decompress);
    return TC_OK;
}

static void close_jpeg(void *state) {
    Jpeg *jpeg = state;
    jpeg_destroy_decompress(&jpeg->decompress);
    if (jpeg->file)
        fclose(jpeg->file);
    memory_free(jpeg->buffer);
    memory_free(jpeg);
}

const Codec jpeg_codec = {tc_error_message, .decoder = {open_jpeg, read_jpeg, close_jpeg}};
