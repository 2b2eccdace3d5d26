/* Users' files as a map's rows, and a map as files that other programs read. This is part of the
 * library tercet-io. docs/som.md gives the rules format by format. */
#ifndef TERCET_RECORDS_H
#define TERCET_RECORDS_H

#include "tercet/som.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tc_records tc_records;

/* Zero in any field means its default. */
typedef struct tc_records_options {
    /* A map's features, to read the files as it needs them. The next five are then not used. */
    const tc_features *like;
    const char *const *columns; /* by default, the columns of numbers, or an FCS file's markers */
    int column_count;
    double cofactor; /* below 0 for none; by default 150 for FCS, 5 for mass cytometry, else none */
    bool skips_compensation;
    int glyph_side; /* by default 16 */

    /* Classes come from a column, by default that of `like` or one called "label" or "class"; or
     * from a file with a row for each of the data's; or from the folders of pictures. */
    bool skips_labels;
    const char *label_column, *label_file;
    const char *unlabelled; /* means "no class", as empty and NA do */

    tc_device *device; /* needed for pictures */
    int threads;
    tc_listener listener; /* hears what was left out, and of each picture that cannot be read */
} tc_records_options;

typedef struct tc_records_info {
    tc_rows rows; /* read from the files when asked for, by one thread at a time */
    tc_features features;
    tc_labels labels; /* with a class_count of 0 if there are none */
    size_t file_count;
    const char *const *paths;
    const size_t *starts; /* each file's first row, and then the number of rows */
    size_t unreadable;    /* pictures, which are left out */
} tc_records_info;

/* Whether the path is a picture, or a folder without FCS files. */
bool tc_records_are_pictures(const char *path);

/* Opens tables (CSV and the like, .npy, .lrn, dense text, FCS and folders of FCS files), whose rows
 * follow one another; or pictures and folders of them. `options` may be NULL. */
tc_status tc_records_open(const char *const *paths, size_t count, const tc_records_options *options,
                          tc_records **records);
void tc_records_close(tc_records *records);

/* Valid until the records are closed. */
const tc_records_info *tc_records_describe(const tc_records *records);

/* ---- The text files of somoclu and ESOM Tools. Each is written whole or not at all. ---- */

/* .wts: the weights, in the rows' own units. Those that are read must fit the map. */
tc_status tc_som_write_weights(const tc_som *som, const char *path);
tc_status tc_som_read_weights(tc_som *som, const char *path);

/* .umx: the U-matrix. */
tc_status tc_som_write_heights(const tc_som *som, const char *path);

/* .bm: each row's node, from tc_som_map. A row that has none is left out. */
tc_status tc_som_write_matches(const tc_som *som, const int *nodes, size_t count, const char *path);

#ifdef __cplusplus
}
#endif
#endif
