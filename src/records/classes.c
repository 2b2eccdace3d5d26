/* Each row's class, from a column or from a file of its own. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "core/memory.h"
#include "core/names.h"
#include "io/number.h"
#include "records/records.h"

enum {
    PIECE_ROWS = 4096
};

tc_status classes_find_column(const Datasheet *sheet, const char *name, size_t *column) {
    if (name)
        return sheet_find(sheet, name, column);
    *column = SIZE_MAX;
    for (size_t i = sheet->columns; i-- > 0;)
        if (sheet->roles[i] == ROLE_CLASS)
            *column = i;
    return TC_OK;
}

/* pandas writes 3.0 for class 3 once any cell is empty. */
static size_t length_without_zero_decimals(const char *name) {
    const size_t digits = strspn(name, "-0123456789");
    const bool is_whole =
        digits > 0 && name[digits] == '.' && !name[digits + 1 + strspn(name + digits + 1, "0")];
    return is_whole ? digits : strlen(name);
}

tc_status classes_assign(tc_records *records, size_t row, const char *name,
                         const char *unlabelled) {
    if (!records->classes) {
        TRY(ALLOCATE(records->classes, records->info.rows.count));
        memset(records->classes, -1, records->info.rows.count * sizeof *records->classes);
        records->class_numbers = json_object();
    }
    const size_t length = length_without_zero_decimals(name);
    const json_t *known = json_object_getn(records->class_numbers, name, length);
    if (known) {
        records->classes[row] = (int)json_integer_value(known);
        return TC_OK;
    }
    if (unlabelled && length == length_without_zero_decimals(unlabelled) &&
        strncmp(name, unlabelled, length) == 0)
        return TC_OK;
    const size_t count = json_object_size(records->class_numbers);
    if (count == TC_MAX_NODE_CLASSES)
        return FAIL(TC_TOO_LARGE, "the labels have more than the limit of %d classes",
                    TC_MAX_NODE_CLASSES);
    TRY(name_check(name));
    if (json_object_setn_new(records->class_numbers, name, length,
                             json_integer((json_int_t)count)) != 0)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    records->classes[row] = (int)count;
    return TC_OK;
}

/* "None" and "-" are missing as numbers, but as classes they may well mean something. */
static bool means_none(const char *text) {
    return number_is_missing(text) && strcmp(text, "-") != 0 && strcasecmp(text, "none") != 0;
}

static tc_status assign_column(tc_records *records, Datasheet *sheet, size_t column, size_t start,
                               const char *unlabelled) {
    float numbers[PIECE_ROWS] = {0};
    for (size_t row = 0; row < sheet->rows; row++) {
        char digits[32];
        const char *text = digits;
        if (sheet->reader->text) {
            TRY(sheet->reader->text(sheet, row, column, &text));
            if (means_none(text))
                continue;
        } else {
            const size_t left = sheet->rows - row;
            if (row % PIECE_ROWS == 0)
                TRY(sheet->reader->read(sheet, row, left < PIECE_ROWS ? left : PIECE_ROWS, &column,
                                        1, numbers));
            const float number = numbers[row % PIECE_ROWS];
            if (isnan(number))
                continue;
            if (number != truncf(number) || fabsf(number) >= 0x1p24F)
                return FAIL(TC_BAD_DATA, "%s: row %zu: %g is no class's number", sheet->path,
                            row + 1, number);
            snprintf(digits, sizeof digits, "%d", (int)number);
        }
        TRY(classes_assign(records, start + row, text, unlabelled));
    }
    return TC_OK;
}

static tc_status assign_from_file(tc_records *records, const tc_records_options *options,
                                  Datasheet *sheet) {
    TRY(sheet_open(options->label_file, records->threads, options->listener, sheet));
    if (sheet->rows != records->info.rows.count)
        return FAIL(TC_BAD_DATA,
                    "%s: has %zu labels%s for %zu rows; write NA for a row without one",
                    sheet->path, sheet->rows, sheet->has_names ? " below its header" : "",
                    records->info.rows.count);
    size_t column;
    TRY(classes_find_column(sheet, options->label_column, &column));
    if (column == SIZE_MAX && sheet->columns > 2)
        return FAIL(TC_BAD_DATA, "%s: say which of its %zu columns holds the classes", sheet->path,
                    sheet->columns);
    return assign_column(records, sheet, column == SIZE_MAX ? sheet->columns - 1 : column, 0,
                         options->unlabelled);
}

tc_status classes_read(tc_records *records, const tc_records_options *options) {
    if (options->label_file) {
        Datasheet sheet;
        const tc_status status = assign_from_file(records, options, &sheet);
        sheet_close(&sheet);
        return status;
    }
    const tc_features *features = &records->info.features;
    for (size_t file = 0; file < records->sheet_count; file++) {
        Datasheet *sheet = &records->sheets[file];
        size_t column;
        /* New data need not have the column that the map was labelled by. */
        if (options->label_column || !features->label_column ||
            sheet_find(sheet, features->label_column, &column) != TC_OK ||
            (features->unnamed_width && sheet->columns != (size_t)features->unnamed_width))
            TRY(classes_find_column(sheet, options->label_column, &column));
        if (column != SIZE_MAX)
            TRY(assign_column(records, sheet, column, records->starts[file], options->unlabelled));
    }
    return TC_OK;
}

tc_status classes_finish(tc_records *records) {
    const size_t count = json_object_size(records->class_numbers);
    TRY(ALLOCATE(records->class_names, count));
    const char *name;
    json_t *number;
    json_object_foreach (records->class_numbers, name, number)
        records->class_names[json_integer_value(number)] = name;
    records->info.labels = (tc_labels){records->classes, records->class_names, (int)count};
    return TC_OK;
}
