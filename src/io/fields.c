#include "io/fields.h"

#include <math.h>

#include "core/file.h"
#include "core/memory.h"
#include "io/flat.h"
#include "io/samples.h"

enum {
    PIECE_BYTES = 256 << 10, /* stays in cache while each column is picked out of it */
    PIECE_ROWS = 4096
};

/* Room for a piece of the file, and for one column of it. */
typedef struct Piece {
    size_t first, rows;
    uint8_t *stored;
    uint64_t *packed;
    float *cells;
} Piece;

static tc_status read_column(const Datasheet *sheet, const Piece *piece, const Field *field) {
    const Fields *table = sheet->state;
    if (table->row_bytes) {
        const Grid grid = {.origin = field->offset,
                           .column_step = (int64_t)table->row_bytes,
                           .width = (int)piece->rows,
                           .samples = 1,
                           .sample_bytes = field->bytes};
        grid_gather(&grid, piece->stored, 0, 1, piece->packed);
    } else {
        TRY(file_read_part(sheet->path,
                           table->start + field->offset + (int64_t)piece->first * field->bytes,
                           piece->packed, piece->rows * field->bytes));
    }
    if (table->is_big_endian != IS_BIG_ENDIAN)
        grid_swap_bytes(piece->packed, piece->rows, field->bytes);
    const Raster raster = {
        .samples = 1, .sample_bytes = field->bytes, .kind = field->kind, .bits = field->bits};
    samples_to_values(&raster, false, 1, 0, piece->packed, piece->rows, piece->cells);
    for (size_t row = 0; field->decades > 0 && row < piece->rows; row++)
        piece->cells[row] =
            (float)(field->least * pow(10, field->decades * piece->cells[row] / field->range));
    return TC_OK;
}

static tc_status read_piece(const Datasheet *sheet, const Piece *piece, const size_t *columns,
                            size_t count, float *values) {
    const Fields *table = sheet->state;
    if (table->row_bytes)
        TRY(file_read_part(sheet->path,
                           table->start + (int64_t)piece->first * (int64_t)table->row_bytes,
                           piece->stored, piece->rows * table->row_bytes));
    for (size_t i = 0; i < count; i++) {
        TRY(read_column(sheet, piece, &table->fields[columns[i]]));
        for (size_t row = 0; row < piece->rows; row++) {
            if (isinf(piece->cells[row]))
                return FAIL(TC_BAD_DATA,
                            "row %zu, column \"%s\": the value is infinite or too large",
                            piece->first + row + 1, sheet_name(sheet, columns[i]));
            values[row * count + i] = piece->cells[row];
        }
    }
    return TC_OK;
}

tc_status fields_read(Datasheet *sheet, size_t first, size_t rows, const size_t *columns,
                      size_t count, float *values) {
    const Fields *table = sheet->state;
    size_t most = table->row_bytes ? PIECE_BYTES / table->row_bytes + 1 : PIECE_ROWS;
    most = most < rows ? most : rows;
    AUTO_FREE uint8_t *stored = NULL;
    AUTO_FREE uint64_t *packed = NULL;
    AUTO_FREE float *cells = NULL;
    TRY(ALLOCATE(stored, most * table->row_bytes));
    TRY(ALLOCATE(packed, most));
    TRY(ALLOCATE(cells, most));
    for (size_t done = 0; done < rows; done += most) {
        const Piece piece = {first + done, most < rows - done ? most : rows - done, stored, packed,
                             cells};
        const tc_status status = read_piece(sheet, &piece, columns, count, values + done * count);
        if (status != TC_OK)
            return FAIL(status, "%s: %s", sheet->path, tc_error_message());
    }
    return TC_OK;
}
