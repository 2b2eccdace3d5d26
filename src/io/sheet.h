/* One file of rows and columns, in any format, read a range of rows at a time. */
#ifndef TERCET_IO_SHEET_H
#define TERCET_IO_SHEET_H

#include <jansson.h>

#include "io/codec.h"
#include "tercet/som.h"

typedef enum Role {
    ROLE_DATA,
    ROLE_OTHER, /* used only if it is asked for by name */
    ROLE_CLASS
} Role;

typedef struct Datasheet Datasheet;

/* A format. The messages of `open` leave out the path. */
typedef struct SheetReader {
    tc_status (*open)(Datasheet *sheet);
    /* Writes rows x count numbers, with NaN for missing ones. No column is listed twice. */
    tc_status (*read)(Datasheet *sheet, size_t first, size_t rows, const size_t *columns,
                      size_t count, float *values);
    /* NULL if cells are only numbers. The text is valid until the next call. */
    tc_status (*text)(Datasheet *sheet, size_t row, size_t column, const char **text);
    void (*close)(void *state); /* also after a failure to open */
} SheetReader;

extern const SheetReader text_sheet_reader, npy_sheet_reader, fcs_sheet_reader;

struct Datasheet {
    char *path;
    int64_t file_size;
    int threads;
    tc_listener listener;
    const SheetReader *reader;
    void *state; /* the reader's own */

    size_t rows, columns;
    bool has_names;
    const char **names;   /* "1", "2"... if the file has none */
    const char **markers; /* NULL, or a second name for each column, which may be empty */
    json_t *places;       /* of the names, lest thousands be searched in turn; -1 if several */
    Role *roles;
    double usual_cofactor;  /* above 0 for cytometry */
    tc_spillover spillover; /* in the reader's memory */
};

/* Close the sheet whether or not this succeeds. */
tc_status sheet_open(const char *path, int threads, tc_listener listener, Datasheet *sheet);
void sheet_close(Datasheet *sheet);

/* For readers: sets the columns, all as data. `names` is copied, and may be NULL. */
tc_status sheet_set_columns(Datasheet *sheet, const char *const *names, size_t count);

/* As in io/columns.h. */
tc_status sheet_find(const Datasheet *sheet, const char *name, size_t *column);
const char *sheet_name(const Datasheet *sheet, size_t column);

#endif
