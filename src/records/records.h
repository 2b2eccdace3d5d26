#ifndef TERCET_RECORDS_RECORDS_H
#define TERCET_RECORDS_RECORDS_H

#include <jansson.h>

#include "io/sheet.h"
#include "som/features.h"
#include "tercet/records.h"

/* How one file's columns become a map's. */
typedef struct Selection {
    size_t *columns; /* that are read: those of the spillover, and then the others */
    size_t count;
    size_t *sources; /* among them, of each of the map's columns */
    size_t mixed;    /* how many the spillover has */
    float *unmixing; /* [channel][detector] */
    bool is_as_read;
} Selection;

/* `info` points into the rest. */
struct tc_records {
    tc_records_info info;
    int threads;
    char **paths;
    size_t *starts;
    Datasheet *sheets; /* of each path, unless they are pictures */
    Selection *selections;
    size_t sheet_count;
    float *vectors; /* of pictures */
    FeatureMemory feature_memory;
    int *classes;
    json_t *class_numbers; /* by name */
    const char **class_names;
};

tc_status records_add_path(tc_records *records, const char *path);

/* ---- selection.c ---- */

/* Sets the records' features, from their first sheet. */
tc_status selection_choose_features(const Datasheet *sheet, const tc_records_options *options,
                                    tc_records *records);

/* Release the selection whether or not this succeeds. */
tc_status selection_plan(const tc_features *features, const Datasheet *sheet, Selection *selection);
void selection_release(Selection *selection);

tc_status selection_read(const tc_records *records, size_t file, size_t first, size_t rows,
                         float *values);

/* ---- classes.c ---- */

/* The sheet's column of classes: the one named, or else one that says it is; or SIZE_MAX. */
tc_status classes_find_column(const Datasheet *sheet, const char *name, size_t *column);

/* Gives a row the class of that name, unless it is `unlabelled`, which may be NULL. */
tc_status classes_assign(tc_records *records, size_t row, const char *name, const char *unlabelled);

tc_status classes_read(tc_records *records, const tc_records_options *options);

/* Sets the labels in `info` from what was assigned. */
tc_status classes_finish(tc_records *records);

/* ---- pictures.c ---- */

tc_status pictures_load(tc_records *records, const char *const *paths, size_t count,
                        const tc_records_options *options);

#endif
