#ifndef TERCET_IO_TABLE_H
#define TERCET_IO_TABLE_H

#include "io/cells.h"
#include "io/text.h"
#include "tercet/io.h"

/* What the first rows hold at one place in the row. */
typedef struct Census {
    size_t numbers, words;
    size_t points, commas; /* numbers that can be read with only that decimal mark */
    bool repeats_top;      /* some cell equals the one above them all */
} Census;

struct tc_table {
    tc_table_info info;
    tc_table_options options; /* with the separator and threads filled in */
    char *path;
    Text text;
    Cells cells;
    const Row *body;
    Row top;        /* the first full row, without its cells */
    size_t width;   /* places in a row, of which some may be no column */
    Census *census; /* of each place */
    size_t *places; /* of each column */
    char **names;
};

/* An empty table. Destroy it whether or not this succeeds. */
tc_status table_create(const char *path, const tc_table_options *options, tc_table **table);

/* The steps of reading, whose messages leave out the path. The text is cut into cells; then the
 * header, the body and the columns are found among them. For later text of the same file, all but
 * the first `skipped` rows are taken as the body. */
tc_status table_split(tc_table *table, size_t lines_before);
tc_status table_lay_out(tc_table *table);
tc_status table_take_body(tc_table *table, size_t skipped);

#endif
