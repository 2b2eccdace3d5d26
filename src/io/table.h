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
    size_t width;   /* places in a row, of which some may be no column */
    Census *census; /* of each place */
    size_t *places; /* of each column */
    char **names;
};

/* Finds the header, the body and the columns among the cells. Messages leave out the path. */
tc_status table_lay_out(tc_table *table);

#endif
