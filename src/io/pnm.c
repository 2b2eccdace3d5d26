/* PBM, PGM and PPM, as text or bytes. stb_image reads neither text nor bitmaps, and does not notice
 * a file that is cut short. */
#include <ctype.h>

#include "core/memory.h"
#include "io/flat.h"
#include "io/format.h"

typedef struct Pnm {
    Flat flat;
    bool is_text, is_bitmap;
    size_t row_samples;
    int64_t greatest;
} Pnm;

static int next_character(Pnm *pnm) {
    int c = gzgetc(pnm->flat.file);
    if (c == '#')
        while (c >= 0 && c != '\n' && c != '\r')
            c = gzgetc(pnm->flat.file);
    return c;
}

/* Also takes the one character that ends the number, unless `one_digit`. */
static tc_status read_number(Pnm *pnm, bool one_digit, int64_t *number) {
    int c = next_character(pnm);
    while (isspace(c))
        c = next_character(pnm);
    if (!isdigit(c))
        return c < 0 ? FAIL_CUT_SHORT() : FAIL(TC_BAD_DATA, "bad PNM: a number is expected");
    *number = c - '0';
    while (!one_digit && isdigit(c = next_character(pnm)))
        *number = *number > INT32_MAX ? *number : *number * 10 + (c - '0');
    return TC_OK;
}

static tc_status open_pnm(const char *path, int64_t file_size, Raster *raster, void **state) {
    Pnm *pnm;
    TRY(ALLOCATE(pnm, 1));
    *state = pnm;
    TRY(flat_open(&pnm->flat, path));
    char mark[2];
    TRY(flat_take(&pnm->flat, mark, sizeof mark));
    pnm->is_text = mark[1] <= '3';
    pnm->is_bitmap = mark[1] == '1' || mark[1] == '4';
    pnm->greatest = 1;
    TRY(read_number(pnm, false, &raster->width));
    TRY(read_number(pnm, false, &raster->height));
    if (!pnm->is_bitmap)
        TRY(read_number(pnm, false, &pnm->greatest));
    if (pnm->greatest < 1 || pnm->greatest > UINT16_MAX)
        return FAIL(TC_BAD_DATA, "bad PNM: the greatest value must be 1 to 65535");

    raster->frames = 1;
    raster->colour = mark[1] == '3' || mark[1] == '6' ? COLOUR_RGB : COLOUR_GREY;
    raster->samples = raster->colour == COLOUR_RGB ? 3 : 1;
    raster->sample_bytes = pnm->greatest > UINT8_MAX ? 2 : 1;
    raster->white = (double)pnm->greatest;
    raster->bits = raster->stretched = raster->inverted = pnm->is_bitmap;
    TRY(raster_check_size(raster));
    pnm->row_samples = (size_t)raster->width * raster->samples;
    if (!pnm->is_text && !pnm->is_bitmap)
        return flat_place(&pnm->flat, flat_plain_layout(raster), 1, gztell(pnm->flat.file), true,
                          file_size);
    raster->access = ACCESS_NEXT_ROWS;
    return raster->width * raster->height / 8 > file_size ? FAIL_CUT_SHORT() : TC_OK;
}

static tc_status read_text(Pnm *pnm, size_t count, void *samples) {
    for (size_t i = 0; i < count; i++) {
        int64_t value;
        TRY(read_number(pnm, pnm->is_bitmap, &value));
        if (value > pnm->greatest)
            return FAIL(TC_BAD_DATA, "bad PNM: a sample is above the greatest value");
        if (pnm->greatest > UINT8_MAX)
            ((uint16_t *)samples)[i] = (uint16_t)value;
        else
            ((uint8_t *)samples)[i] = (uint8_t)value;
    }
    return TC_OK;
}

static tc_status read_pnm(void *state, int frame, int first_row, int rows, void *samples) {
    Pnm *pnm = state;
    if (pnm->is_text)
        return read_text(pnm, rows * pnm->row_samples, samples);
    if (!pnm->is_bitmap)
        return flat_read(&pnm->flat, frame, first_row, rows, samples);
    for (uint8_t *row = samples; rows--; row += pnm->row_samples) {
        TRY(flat_take(&pnm->flat, row, (pnm->row_samples + 7) / 8));
        grid_unpack_bits(row, 1, pnm->row_samples, row);
    }
    return TC_OK;
}

static void close_pnm(void *state) {
    flat_close(&((Pnm *)state)->flat);
    memory_free(state);
}

const Codec pnm_codec = {tc_error_message, .decoder = {open_pnm, read_pnm, close_pnm}};
