/* Delimited text cut into rows of cells, through libcsv. Messages leave out the path. */
#ifndef TERCET_IO_CELLS_H
#define TERCET_IO_CELLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "core/status.h"
#include "io/number.h"

enum {
    CELLS_PADDING = 1 + NUMBER_PADDING
};

typedef struct Row {
    const char *cells; /* one after another, each ended by a zero byte */
    size_t number;     /* from 1, counting empty rows too */
    uint32_t count;
    uint32_t extent; /* the count without the empty cells at the end */
} Row;

/* Only rows that are not empty. The caller frees `rows`, even after a failure. */
typedef struct Cells {
    Row *rows;
    size_t count;
    size_t lines; /* counting empty rows too */
    bool ends_in_quotes;
} Cells;

tc_status cells_find_separator(const char *text, size_t size, char *separator);

/* Works in place, and needs CELLS_PADDING zero bytes after the text. Rows are numbered after
 * `lines_before`. */
tc_status cells_split(char *text, size_t size, size_t lines_before, char separator, int threads,
                      Cells *cells);

/* The most usual value of `count`, or else of `extent`, in the first rows. The larger wins a tie.
 */
uint32_t cells_usual_width(const Cells *cells, bool of_extent, size_t *rows_that_agree);

/* How many rows decide a table's layout. */
static inline size_t cells_sampled(size_t rows) {
    return rows < 200 ? rows : 200;
}

static inline const char *cell_after(const char *cell) {
    return cell + strlen(cell) + 1;
}

static const char NO_CELL[1 + NUMBER_PADDING] = "";

/* Empty if the row is too short. */
static inline const char *row_cell(const Row *row, size_t index) {
    if (index >= row->count)
        return NO_CELL;
    const char *cell = row->cells;
    while (index--)
        cell = cell_after(cell);
    return cell;
}

#endif
