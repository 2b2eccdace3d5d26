/* NumPy's .npy: a Python dictionary that gives type, order and shape, and then the array. */
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "io/fields.h"
#include "io/flat.h"
#include "io/format.h"

enum {
    MOST_HEADER_BYTES = 10000, /* NumPy's own limit */
    MOST_AXES = 4
};

static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": (") : "";
}

static tc_status parse_type(const char *header, Raster *raster, bool *is_big_endian) {
    const char *type = value_of(header, "descr");
    const bool is_simple = *type && strchr("<>|=", *type) && type[1] && strchr("buif", type[1]);
    const long bytes = is_simple ? strtol(type + 2, NULL, 10) : 0;
    if ((bytes != 1 || type[1] == 'f') && bytes != 2 && bytes != 4 && bytes != 8)
        return FAIL(TC_BAD_DATA, "the array does not hold plain real numbers");
    *is_big_endian = *type == '>' || (*type == '=' && IS_BIG_ENDIAN);
    raster->sample_bytes = (int)bytes;
    raster->bits = type[1] == 'b';
    if (type[1] == 'f')
        raster->kind = SAMPLE_FLOAT;
    else if (type[1] == 'i')
        raster->kind = SAMPLE_SIGNED;
    return TC_OK;
}

static int parse_axes(const char *header, int64_t shape[MOST_AXES + 1]) {
    int axes = 0;
    for (const char *text = value_of(header, "shape"); axes <= MOST_AXES; axes++) {
        char *end;
        shape[axes] = strtoll(text, &end, 10);
        if (end == text)
            break;
        text = end + strspn(end, "L, ");
    }
    return axes;
}

/* Leaves the file at the array's start. */
static tc_status read_header(Flat *flat, const char *path, char header[MOST_HEADER_BYTES]) {
    TRY(flat_open(flat, path));
    uint8_t lead[12] = {0}; /* mark, version, and the header's length in 2 bytes or 4 */
    TRY(flat_take(flat, lead, 10));
    if (lead[6] > 1)
        TRY(flat_take(flat, lead + 10, 2));
    const size_t length = lead[8] | lead[9] << 8;
    if (length >= MOST_HEADER_BYTES || lead[10] || lead[11])
        return FAIL(TC_BAD_DATA, "the .npy header is too long");
    TRY(flat_take(flat, header, length));
    header[length] = '\0';
    return TC_OK;
}

/* ---- As a picture ---- */

/* (H, W), (H, W, 3), (N, H, W), or (N, H, W, C) with 1 or 3 channels. */
static tc_status parse_shape(const char *header, Raster *raster) {
    int64_t shape[MOST_AXES + 1];
    const int axes = parse_axes(header, shape);
    if (axes < 2 || axes > MOST_AXES || (axes == 4 && shape[3] != 1 && shape[3] != 3))
        return FAIL(TC_BAD_DATA, "the array's shape is not that of a picture or a stack");
    const bool has_channels = axes == 4 || (axes == 3 && shape[2] == 3);
    const bool has_frames = axes - has_channels == 3;
    raster->frames = has_frames ? shape[0] : 1;
    raster->height = shape[has_frames];
    raster->width = shape[has_frames + 1];
    raster->samples = has_channels ? (int)shape[axes - 1] : 1;
    raster->colour = raster->samples == 3 ? COLOUR_RGB : COLOUR_GREY;
    return raster_check_size(raster);
}

static FlatLayout fortran_layout(const Raster *raster) {
    FlatLayout layout = flat_plain_layout(raster);
    layout.depth = (int)raster->frames;
    layout.frame_step = raster->sample_bytes;
    layout.grid.row_step = layout.frame_step * raster->frames;
    layout.grid.column_step = layout.grid.row_step * raster->height;
    layout.grid.sample_step = layout.grid.column_step * raster->width;
    return layout;
}

static tc_status open_npy(const char *path, int64_t file_size, Raster *raster, void **state) {
    Flat *flat;
    TRY(ALLOCATE(flat, 1));
    *state = flat;
    char header[MOST_HEADER_BYTES];
    TRY(read_header(flat, path, header));

    bool is_big_endian;
    TRY(parse_type(header, raster, &is_big_endian));
    TRY(parse_shape(header, raster));
    const bool is_fortran = *value_of(header, "fortran_order") == 'T';
    return flat_place(flat, is_fortran ? fortran_layout(raster) : flat_plain_layout(raster),
                      raster->frames, gztell(flat->file), is_big_endian, file_size);
}

static tc_status read_npy(void *state, int frame, int first_row, int rows, void *samples) {
    return flat_read(state, frame, first_row, rows, samples);
}

static void close_npy(void *state) {
    flat_close(state);
    memory_free(state);
}

const Codec npy_codec = {tc_error_message, .decoder = {open_npy, read_npy, close_npy}};

/* ---- As a table: (rows, columns), or (rows) ---- */

static tc_status place_table(Datasheet *sheet, Fields *table, const char *header) {
    Raster type = {0};
    int64_t shape[MOST_AXES + 1];
    TRY(parse_type(header, &type, &table->is_big_endian));
    const int axes = parse_axes(header, shape);
    if (axes < 1 || axes > 2 || shape[0] < 0)
        return FAIL(TC_BAD_DATA, "the array has %d axes, and a table has rows and columns", axes);
    const int64_t columns = axes == 2 ? shape[1] : 1;
    const int64_t cells = (sheet->file_size - table->start) / type.sample_bytes;
    if (columns > 0 && shape[0] > cells / columns)
        return FAIL_CUT_SHORT();
    TRY(sheet_set_columns(sheet, NULL, columns < 0 || columns > INT32_MAX ? 0 : (size_t)columns));
    sheet->rows = (size_t)shape[0];
    const bool is_fortran = *value_of(header, "fortran_order") == 'T';
    table->row_bytes = is_fortran ? 0 : sheet->columns * type.sample_bytes;
    TRY(ALLOCATE(table->fields, sheet->columns));
    for (int64_t i = 0; i < columns; i++)
        table->fields[i] = (Field){.offset = i * type.sample_bytes * (is_fortran ? shape[0] : 1),
                                   .kind = type.kind,
                                   .bytes = type.sample_bytes,
                                   .bits = type.bits};
    return TC_OK;
}

static tc_status open_npy_sheet(Datasheet *sheet) {
    Fields *table;
    TRY(ALLOCATE(table, 1));
    sheet->state = table;
    Flat flat = {0};
    char header[MOST_HEADER_BYTES];
    const tc_status status = read_header(&flat, sheet->path, header);
    table->start = status == TC_OK ? gztell(flat.file) : 0;
    flat_close(&flat);
    return status == TC_OK ? place_table(sheet, table, header) : status;
}

static void close_npy_sheet(void *state) {
    Fields *table = state;
    memory_free(table->fields);
    memory_free(table);
}

const SheetReader npy_sheet_reader = {open_npy_sheet, fields_read, NULL, close_npy_sheet};
