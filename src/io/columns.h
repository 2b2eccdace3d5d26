/* Finding a file's column by the name that a user gives. */
#ifndef TERCET_IO_COLUMNS_H
#define TERCET_IO_COLUMNS_H

#include <stdbool.h>
#include <stddef.h>

#include "core/status.h"

typedef struct Columns {
    const char *path;
    size_t count;
    const char *const *names;
    const char *const *markers; /* NULL, or a second name for each, which may be empty */
    bool has_names;             /* in the file; otherwise they are numbers */
} Columns;

/* By either name: exactly, or else in any case. The message of a failure lists the names. */
tc_status columns_find(Columns columns, const char *name, size_t *column);

/* The name that people know a column by. */
const char *columns_name(Columns columns, size_t column);

#endif
