/* A table that lies in a file as binary numbers, row by row or column by column. */
#ifndef TERCET_IO_FIELDS_H
#define TERCET_IO_FIELDS_H

#include "io/sheet.h"

typedef struct Field {
    int64_t offset; /* of the column's first cell, from the table's start */
    SampleKind kind;
    int bytes, bits; /* as in a Raster */
    /* If `decades` is above 0, a cell stands for least * 10^(decades * cell / range). */
    double decades, least, range;
} Field;

typedef struct Fields {
    Field *fields; /* for memory_free */
    int64_t start;
    size_t row_bytes; /* 0 if the table lies column by column */
    bool is_big_endian;
} Fields;

/* A SheetReader's `read`, for a state that begins with its Fields. */
tc_status fields_read(Datasheet *sheet, size_t first, size_t rows, const size_t *columns,
                      size_t count, float *values);

#endif
