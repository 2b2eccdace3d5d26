/* Predictions on standard output, as CSV or, with --json, as a list with one on each line. */
#ifndef TERCET_APPS_FRONT_ROWS_H
#define TERCET_APPS_FRONT_ROWS_H

#include "tercet/dataset.h"

typedef struct Rows {
    const char *const *classes;
    int class_count;
    size_t count;
} Rows;

Rows rows_begin(const char *const *classes, int class_count, bool has_heat_maps);

/* `heat_map` may be NULL. */
tc_status rows_print(Rows *rows, const char *file, const tc_prediction *prediction,
                     const char *heat_map);
tc_status rows_flush(void);
void rows_end(void);

#endif
