/* Classes and groups from a table with a row for each picture. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "core/memory.h"
#include "dataset/dataset.h"
#include "dataset/endings.h"
#include "io/number.h"

#define NO_COLUMN SIZE_MAX
#define NO_ROW SIZE_MAX

typedef struct Labels {
    const tc_dataset_options *options;
    tc_files *files;
    Endings endings;
    tc_table *table;
    size_t file_column, label_column, group_column;
    size_t *rows; /* of each file */
} Labels;

static size_t column_among(const tc_table *table, const char *const *names, size_t count) {
    size_t column;
    for (size_t i = 0; i < count; i++)
        if (tc_table_find(table, names[i], &column) == TC_OK)
            return column;
    return NO_COLUMN;
}

static size_t file_in(const Labels *labels, size_t row, size_t column) {
    return endings_find(&labels->endings, tc_table_text(labels->table, row, column));
}

static void forget_rows(const Labels *labels) {
    for (size_t i = 0; i < labels->files->count; i++)
        labels->rows[i] = NO_ROW;
}

static size_t count_pictures_named(const Labels *labels, size_t column) {
    forget_rows(labels);
    size_t named = 0;
    for (size_t row = 0; row < tc_table_describe(labels->table)->rows; row++) {
        const size_t file = file_in(labels, row, column);
        named += file == ENDINGS_MANY || (file != ENDINGS_NONE && labels->rows[file] == NO_ROW);
        if (file < labels->files->count)
            labels->rows[file] = row;
    }
    return named;
}

static tc_status find_file_column(Labels *labels) {
    static const char *const usual[] = {"path", "file", "filename", "file_name", "image"};
    if (labels->options->file_column)
        return tc_table_find(labels->table, labels->options->file_column, &labels->file_column);
    labels->file_column = column_among(labels->table, usual, COUNT_OF(usual));
    if (labels->file_column != NO_COLUMN && count_pictures_named(labels, labels->file_column) > 0)
        return TC_OK;

    const tc_table_info *info = tc_table_describe(labels->table);
    size_t most = 0;
    size_t rival = NO_COLUMN;
    for (size_t column = 0; column < info->columns; column++) {
        const size_t named = count_pictures_named(labels, column);
        if (named == most)
            rival = column;
        if (named > most) {
            most = named;
            rival = NO_COLUMN;
            labels->file_column = column;
        }
    }
    if (most == 0)
        return FAIL(TC_BAD_DATA, "%s: no row names a picture in %s", labels->options->table,
                    labels->endings.folder);
    if (rival != NO_COLUMN)
        return FAIL(TC_BAD_DATA, "%s: both \"%s\" and \"%s\" name pictures; name the file column",
                    labels->options->table, info->names[labels->file_column], info->names[rival]);
    return TC_OK;
}

static tc_status find_label_column(Labels *labels) {
    static const char *const usual[] = {"label", "class", "target", "diagnosis", "dx", "finding"};
    if (labels->options->label_column)
        return tc_table_find(labels->table, labels->options->label_column, &labels->label_column);
    const tc_table_info *info = tc_table_describe(labels->table);
    labels->label_column = info->columns == 2 ? 1 - labels->file_column
                                              : column_among(labels->table, usual, COUNT_OF(usual));
    if (labels->label_column != NO_COLUMN)
        return TC_OK;
    status_explain("%s: no column is called \"label\"; name the label column, among: %s",
                   labels->options->table, info->names[0]);
    for (size_t i = 1; i < info->columns; i++)
        status_explain("%s, %s", tc_error_message(), info->names[i]);
    return TC_BAD_DATA;
}

/* A header of words looks like any other row here, except that it names no picture. */
static tc_status read_table(Labels *labels) {
    const tc_dataset_options *options = labels->options;
    tc_table_options reading = {.header = TC_HEADER_PRESENT, .listener = options->listener};
    TRY(tc_table_read(options->table, &reading, &labels->table));
    TRY(find_file_column(labels));
    const char *heading = tc_table_describe(labels->table)->names[labels->file_column];
    if (endings_find(&labels->endings, heading) < labels->files->count) {
        tc_table_destroy(labels->table);
        TRY(tc_table_read(options->table, &(tc_table_options){.header = TC_HEADER_ABSENT},
                          &labels->table));
    }
    if (options->group_column)
        TRY(tc_table_find(labels->table, options->group_column, &labels->group_column));
    TRY(find_label_column(labels));
    const size_t column = labels->label_column;
    if (column == labels->file_column || (options->group_column && column == labels->group_column))
        return FAIL(TC_BAD_DATA, "%s: column \"%s\" cannot give both the classes and the %s",
                    options->table, tc_table_describe(labels->table)->names[column],
                    column == labels->file_column ? "pictures" : "groups");
    return TC_OK;
}

/* "None" and "-" can stand for no finding, which is a class. */
static bool is_blank(const char *cell) {
    return number_is_missing(cell) && strcasecmp(cell, "None") != 0 && strcmp(cell, "-") != 0;
}

static const char *label_in(const Labels *labels, size_t row) {
    return row == NO_ROW ? "" : tc_table_text(labels->table, row, labels->label_column);
}

/* pandas writes 1 as 1.0 once its column has a blank. */
static size_t label_length(const char *label) {
    const size_t sign = *label == '-';
    const size_t whole = sign + strspn(label + sign, "0123456789");
    return whole > sign && strcmp(label + whole, ".0") == 0 ? whole : strlen(label);
}

/* "Normal" and "normal" in one table are one class. */
static bool is_same_label(const char *a, const char *b) {
    return label_length(a) == label_length(b) && strncasecmp(a, b, label_length(a)) == 0;
}

static tc_status match_rows(const Labels *labels) {
    const char *path = labels->options->table;
    forget_rows(labels);
    size_t strays = 0;
    const char *example = NULL;
    for (size_t row = 0; row < tc_table_describe(labels->table)->rows; row++) {
        const char *name = tc_table_text(labels->table, row, labels->file_column);
        const size_t file = file_in(labels, row, labels->file_column);
        if (file == ENDINGS_MANY)
            return FAIL(TC_BAD_DATA, "%s: row %zu: %s could be several pictures; give its path",
                        path, tc_table_row_number(labels->table, row), name);
        if (file == ENDINGS_NONE && strays++ == 0)
            example = name;
        if (file == ENDINGS_NONE || is_blank(label_in(labels, row)))
            continue;
        const size_t earlier = labels->rows[file];
        if (earlier != NO_ROW && !is_same_label(label_in(labels, earlier), label_in(labels, row)))
            return FAIL(TC_BAD_DATA, "%s: rows %zu and %zu give %s different labels", path,
                        tc_table_row_number(labels->table, earlier),
                        tc_table_row_number(labels->table, row), name);
        labels->rows[file] = row;
    }
    if (strays)
        listener_tell(labels->options->listener,
                      "%s: rows that name no picture in %s: %zu, such as %s", path,
                      labels->endings.folder, strays, example);
    return TC_OK;
}

/* Only a folder that cannot be read is listed itself. Its pictures must not pass for absent. */
static tc_status check_no_folder(const tc_files *files) {
    struct stat facts;
    for (size_t i = 0; i < files->count; i++)
        if (stat(files->paths[i], &facts) == 0 && S_ISDIR(facts.st_mode))
            return FAIL(TC_FILE_FAILED, "%s: %s", files->paths[i], strerror(EACCES));
    return TC_OK;
}

static tc_status drop_unlabelled(const Labels *labels) {
    tc_files *files = labels->files;
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++)
        kept += labels->rows[i] != NO_ROW;
    if (kept == 0)
        return FAIL(TC_BAD_DATA, "%s: gives no picture in %s a label", labels->options->table,
                    labels->endings.folder);
    const size_t dropped = files->count - kept;
    kept = 0;
    for (size_t i = 0; i < files->count; i++) {
        if (labels->rows[i] != NO_ROW) {
            labels->rows[kept] = labels->rows[i];
            files->paths[kept++] = files->paths[i];
            continue;
        }
        if (kept == i)
            listener_tell(labels->options->listener,
                          "%s: pictures left out for want of a label: %zu, such as %s",
                          labels->options->table, dropped, files->paths[i]);
        memory_free(files->paths[i]);
    }
    files->count = kept;
    return TC_OK;
}

static int class_named(const tc_files *files, const char *name) {
    int index = 0;
    while (index < files->class_count && !is_same_label(files->class_names[index], name))
        index++;
    return index;
}

static int by_natural_order(const void *left, const void *right) {
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static tc_status assign_classes(const Labels *labels) {
    tc_files *files = labels->files;
    TRY(ALLOCATE(files->classes, files->count));
    TRY(ALLOCATE(files->class_names, TC_MOST_CLASSES));
    for (size_t i = 0; i < files->count; i++) {
        const char *name = label_in(labels, labels->rows[i]);
        if (class_named(files, name) < files->class_count)
            continue;
        if (files->class_count == TC_MOST_CLASSES)
            return FAIL(TC_TOO_LARGE, "%s: column \"%s\" has more than the limit of %d classes",
                        labels->options->table,
                        tc_table_describe(labels->table)->names[labels->label_column],
                        TC_MOST_CLASSES);
        char *copy = memory_printf("%.*s", (int)label_length(name), name);
        if (!copy)
            return TC_OUT_OF_MEMORY;
        files->class_names[files->class_count++] = copy;
    }
    qsort(files->class_names, files->class_count, sizeof(char *), by_natural_order);
    for (size_t i = 0; i < files->count; i++)
        files->classes[i] = class_named(files, label_in(labels, labels->rows[i]));
    return TC_OK;
}

static tc_status assign_groups(const Labels *labels, tc_dataset *dataset) {
    TRY(ALLOCATE(dataset->groups, labels->files->count));
    json_auto_t *numbers = json_object();
    for (size_t i = 0; i < labels->files->count; i++) {
        const char *name = tc_table_text(labels->table, labels->rows[i], labels->group_column);
        TRY(dataset_number_group(dataset, numbers, name, is_blank(name) ? 0 : strlen(name),
                                 &dataset->groups[i]));
    }
    return TC_OK;
}

static tc_status apply(Labels *labels, tc_dataset *dataset, const char *folder) {
    TRY(check_no_folder(labels->files));
    TRY(ALLOCATE(labels->rows, labels->files->count));
    TRY(endings_index(folder, labels->files, &labels->endings));
    TRY(read_table(labels));
    TRY(match_rows(labels));
    TRY(drop_unlabelled(labels));
    TRY(assign_classes(labels));
    return labels->options->group_column ? assign_groups(labels, dataset) : TC_OK;
}

tc_status labels_apply(tc_dataset *dataset, const char *folder, const tc_dataset_options *options) {
    Labels labels = {.options = options, .files = dataset->files};
    const tc_status status = apply(&labels, dataset, folder);
    endings_release(&labels.endings);
    tc_table_destroy(labels.table);
    memory_free(labels.rows);
    return status;
}
