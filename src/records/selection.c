/* Which of a file's columns a map takes, and cytometry's compensation and arcsinh. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/threads.h"
#include "records/records.h"

enum {
    PIECE_FLOATS = 1 << 18,
    MOST_NAMES_TOLD = 12
};

/* ---- Features ---- */

/* A marker's name carries over to another panel, but two detectors may share one. */
static const char *unambiguous_name(const Datasheet *sheet, size_t column) {
    size_t found;
    const char *name = sheet_name(sheet, column);
    const bool is_sound =
        !sheet->markers || (sheet_find(sheet, name, &found) == TC_OK && found == column);
    return is_sound ? name : sheet->names[column];
}

static tc_status list_usual_columns(const Datasheet *sheet, size_t label, const char **names,
                                    int *count) {
    int left_out = 0;
    AUTO_FREE char *told = NULL;
    for (size_t column = 0; column < sheet->columns; column++) {
        if (column != label && sheet->roles[column] == ROLE_DATA) {
            names[(*count)++] = unambiguous_name(sheet, column);
        } else if (column != label && left_out++ < MOST_NAMES_TOLD) {
            char *longer = memory_printf("%s%s%s", told ? told : "", told ? ", " : "",
                                         sheet_name(sheet, column));
            if (!longer)
                return TC_OUT_OF_MEMORY;
            memory_free(told);
            told = longer;
        }
    }
    if (*count == 0)
        return FAIL(TC_BAD_DATA, "%s: there is no column of numbers to use", sheet->path);
    if (told)
        listener_tell(sheet->listener, "%s: columns left out: %s%s", sheet->path, told,
                      left_out > MOST_NAMES_TOLD ? "..." : "");
    return TC_OK;
}

/* The column of classes is never one of the map's, nor is a column there twice. */
static tc_status check_chosen(const Datasheet *sheet, const tc_features *features, size_t label) {
    AUTO_FREE bool *is_taken = NULL;
    TRY(ALLOCATE(is_taken, sheet->columns));
    for (int i = 0; i < features->columns; i++) {
        size_t column;
        TRY(sheet_find(sheet, features->names[i], &column));
        REQUIRE(column != label, "\"%s\" holds the classes, so the map cannot also use it",
                features->names[i]);
        REQUIRE(!is_taken[column], "column \"%s\" is asked for twice", features->names[i]);
        is_taken[column] = true;
    }
    return TC_OK;
}

tc_status selection_choose_features(const Datasheet *sheet, const tc_records_options *options,
                                    tc_records *records) {
    size_t label = SIZE_MAX;
    if (!options->label_file)
        TRY(classes_find_column(sheet, options->label_column, &label));
    tc_features features = {.columns = options->column_count,
                            .names = options->columns,
                            .unnamed_width = sheet->has_names ? 0 : (int)sheet->columns,
                            .cofactor = options->cofactor != 0 ? fmax(options->cofactor, 0)
                                                               : sheet->usual_cofactor,
                            .label_column = label < sheet->columns ? sheet->names[label] : NULL,
                            .unlabelled = options->unlabelled};
    if (!options->skips_compensation)
        features.spillover = sheet->spillover;
    AUTO_FREE const char **usual = NULL;
    if (options->column_count > 0) {
        TRY(check_chosen(sheet, &features, label));
    } else {
        TRY(ALLOCATE(usual, sheet->columns));
        TRY(list_usual_columns(sheet, label, usual, &features.columns));
        features.names = usual;
    }
    return features_copy(features, &records->feature_memory, &records->info.features);
}

/* ---- Compensation ---- */

static void swap_rows(double *a, double *b, size_t width) {
    for (size_t i = 0; i < width; i++) {
        const double held = a[i];
        a[i] = b[i];
        b[i] = held;
    }
}

/* Gauss-Jordan elimination on [matrix, identity]. Gives the inverse, transposed. */
static tc_status invert(tc_spillover spillover, float *unmixing) {
    const size_t count = spillover.count;
    const size_t width = 2 * count;
    AUTO_FREE double *rows = NULL;
    TRY(ALLOCATE(rows, count * width));
    for (size_t i = 0; i < count * count; i++) {
        rows[i / count * width + i % count] = spillover.matrix[i];
        rows[i / count * width + count + i % count] = i / count == i % count;
    }
    for (size_t k = 0; k < count; k++) {
        double *pivot = rows + k * width;
        for (double *row = pivot + width; row < rows + count * width; row += width)
            if (fabs(row[k]) > fabs(pivot[k]))
                swap_rows(row, pivot, width);
        if (!(fabs(pivot[k]) > 1e-7))
            return FAIL(TC_BAD_DATA, "the spillover matrix has no inverse");
        for (double *row = rows; row < rows + count * width; row += width) {
            const double factor = row == pivot ? 0 : row[k] / pivot[k];
            for (size_t i = k; i < width; i++)
                row[i] -= factor * pivot[i];
        }
    }
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < count; i++)
            unmixing[i * count + k] = (float)(rows[k * width + count + i] / rows[k * width + k]);
    return TC_OK;
}

/* Each acquisition has a spillover of its own; the map's stands in where a file has none. */
static tc_spillover spillover_for(const tc_features *features, const Datasheet *sheet) {
    if (features->spillover.count == 0)
        return features->spillover;
    if (sheet->spillover.count == 0)
        listener_tell(sheet->listener, "%s: has no spillover matrix, so the map's is used",
                      sheet->path);
    return sheet->spillover.count ? sheet->spillover : features->spillover;
}

/* ---- A file's selection ---- */

/* Where the file or the map has no names, only the number of columns can show that they agree. */
static tc_status find_column(const tc_features *features, const Datasheet *sheet, int nth,
                             size_t *column) {
    const bool are_by_name = sheet->has_names && !features->unnamed_width;
    if (are_by_name || sheet->columns == (size_t)features->unnamed_width) {
        *column = strtoul(features->names[nth], NULL, 10) - 1;
        return !are_by_name && *column < sheet->columns
                   ? TC_OK
                   : sheet_find(sheet, features->names[nth], column);
    }
    if (sheet->columns != (size_t)features->columns)
        return FAIL(TC_BAD_DATA,
                    "%s: has %zu columns where the map takes %d, and %s no names to match them by",
                    sheet->path, sheet->columns, features->columns,
                    sheet->has_names ? "the map has" : "it has");
    if (nth == 0)
        listener_tell(sheet->listener, "%s: without names to match, columns are taken in order",
                      sheet->path);
    *column = nth;
    return TC_OK;
}

/* `places` holds, for each of the sheet's columns, one more than its place among those read. */
static size_t place_of(Selection *selection, size_t *places, size_t column) {
    if (!places[column]) {
        selection->columns[selection->count] = column;
        places[column] = ++selection->count;
    }
    return places[column] - 1;
}

tc_status selection_plan(const tc_features *features, const Datasheet *sheet,
                         Selection *selection) {
    const tc_spillover spillover = spillover_for(features, sheet);
    selection->mixed = spillover.count;
    AUTO_FREE size_t *places = NULL;
    TRY(ALLOCATE(places, sheet->columns));
    TRY(ALLOCATE(selection->columns, sheet->columns));
    TRY(ALLOCATE(selection->sources, features->columns));
    TRY(ALLOCATE(selection->unmixing, selection->mixed * selection->mixed));
    size_t column;
    for (size_t i = 0; i < selection->mixed; i++) {
        if (sheet_find(sheet, spillover.channels[i], &column) != TC_OK)
            return FAIL(TC_BAD_DATA, "%s; compensation needs it", tc_error_message());
        if (place_of(selection, places, column) != i)
            return FAIL(TC_BAD_DATA, "%s: the spillover names \"%s\" twice", sheet->path,
                        spillover.channels[i]);
    }
    bool is_as_read = selection->mixed == 0;
    for (int i = 0; i < features->columns; i++) {
        TRY(find_column(features, sheet, i, &column));
        selection->sources[i] = place_of(selection, places, column);
        is_as_read &= selection->sources[i] == (size_t)i;
    }
    selection->is_as_read = is_as_read && features->cofactor == 0;
    const tc_status status = invert(spillover, selection->unmixing);
    return status == TC_OK ? TC_OK : FAIL(status, "%s: %s", sheet->path, tc_error_message());
}

void selection_release(Selection *selection) {
    memory_free(selection->columns);
    memory_free(selection->sources);
    memory_free(selection->unmixing);
}

/* The logarithm of a double is three times as fast as asinhf, and as exact but near 0. */
static float arcsinh(double x) {
    return (float)(fabs(x) < 1e-4 ? x : copysign(log(fabs(x) + sqrt(x * x + 1)), x));
}

static void transform_row(const tc_features *features, const Selection *selection,
                          const float *read, float *row) {
    for (int i = 0; i < features->columns; i++) {
        const size_t source = selection->sources[i];
        float value = source < selection->mixed ? 0 : read[source];
        for (size_t k = 0; source < selection->mixed && k < selection->mixed; k++)
            value += read[k] * selection->unmixing[source * selection->mixed + k];
        row[i] = features->cofactor > 0 ? arcsinh(value / features->cofactor) : value;
    }
}

tc_status selection_read(const tc_records *records, size_t file, size_t first, size_t rows,
                         float *values) {
    const tc_features *features = &records->info.features;
    const Selection *selection = &records->selections[file];
    Datasheet *sheet = &records->sheets[file];
    if (selection->is_as_read)
        return sheet->reader->read(sheet, first, rows, selection->columns, selection->count,
                                   values);
    const size_t most = PIECE_FLOATS / selection->count + 1;
    AUTO_FREE float *read = NULL;
    TRY(ALLOCATE(read, (most < rows ? most : rows) * selection->count));
    for (size_t done = 0; done < rows; done += most) {
        const size_t count = most < rows - done ? most : rows - done;
        TRY(sheet->reader->read(sheet, first + done, count, selection->columns, selection->count,
                                read));
        threads_prepare();
#pragma omp parallel for num_threads(records->threads) if (count > 1000)
        for (size_t row = 0; row < count; row++)
            transform_row(features, selection, read + row * selection->count,
                          values + (done + row) * features->columns);
    }
    return TC_OK;
}
