#include "io/table.h"

#include <strings.h>

#include "core/memory.h"
#include "core/threads.h"

static tc_status parse(tc_table *table) {
    tc_table_options *options = &table->options;
    Text *text = &table->text;
    TRY(text_read(table->path, CELLS_PADDING, options->threads, text));
    if (!options->separator)
        TRY(cells_find_separator(text->start, text->size, &options->separator));
    TRY(cells_split(text->start, text->size, options->separator, options->threads, &table->cells));
    return table_lay_out(table);
}

static tc_status set_up(tc_table *table, const char *path) {
    tc_table_options *options = &table->options;
    const char mark = options->decimal_mark;
    REQUIRE(!mark || mark == '.' || mark == ',', "the decimal mark must be a point or a comma");
    REQUIRE(options->threads >= 0, "a table cannot be read with %d threads", options->threads);
    if (!options->threads)
        options->threads = threads_available();
    table->path = memory_printf("%s", path);
    if (!table->path)
        return TC_OUT_OF_MEMORY;
    const tc_status status = parse(table);
    return status == TC_OK ? TC_OK : FAIL(status, "%s: %s", path, tc_error_message());
}

tc_status tc_table_read(const char *path, const tc_table_options *options, tc_table **table) {
    REQUIRE(table, "tc_table_read needs a place for the table");
    *table = NULL;
    REQUIRE(path, "tc_table_read needs a path");
    TRY(ALLOCATE(*table, 1));
    if (options)
        (*table)->options = *options;
    const tc_status status = set_up(*table, path);
    if (status != TC_OK) {
        tc_table_destroy(*table);
        *table = NULL;
    }
    return status;
}

void tc_table_destroy(tc_table *table) {
    if (!table)
        return;
    for (size_t i = 0; i < table->info.columns; i++)
        memory_free(table->names[i]);
    memory_free(table->names);
    memory_free(table->places);
    memory_free(table->census);
    memory_free(table->cells.rows);
    memory_free(table->text.memory);
    memory_free(table->path);
    memory_free(table);
}

const tc_table_info *tc_table_describe(const tc_table *table) {
    return &table->info;
}

static size_t count_matches(const tc_table *table, const char *name,
                            int (*compare)(const char *, const char *), size_t *column) {
    size_t matches = 0;
    for (size_t i = 0; i < table->info.columns; i++)
        if (compare(table->names[i], name) == 0) {
            *column = i;
            matches++;
        }
    return matches;
}

tc_status tc_table_find(const tc_table *table, const char *name, size_t *column) {
    REQUIRE(table && name && column, "tc_table_find needs a table, a name and a place");
    size_t matches = count_matches(table, name, strcmp, column);
    if (matches == 0)
        matches = count_matches(table, name, strcasecmp, column);
    if (matches == 1)
        return TC_OK;
    if (matches > 1)
        return FAIL(TC_BAD_DATA, "%s: %zu columns are named \"%s\"", table->path, matches, name);

    const size_t listed = table->info.columns < 20 ? table->info.columns : 20;
    status_explain("%s: no column is named \"%s\"; %s", table->path, name,
                   table->info.has_header ? "there are" : "with no header, they are");
    for (size_t i = 0; i < listed; i++)
        status_explain("%s%s %s", tc_error_message(), i ? "," : "", table->names[i]);
    return FAIL(TC_BAD_DATA, "%s%s", tc_error_message(), listed < table->info.columns ? "..." : "");
}

const char *tc_table_text(const tc_table *table, size_t row, size_t column) {
    if (row >= table->info.rows || column >= table->info.columns)
        return NULL;
    return row_cell(&table->body[row], table->places[column]);
}

size_t tc_table_row_number(const tc_table *table, size_t row) {
    return row < table->info.rows ? table->body[row].number : 0;
}

bool tc_table_is_numeric(const tc_table *table, size_t column) {
    if (column >= table->info.columns)
        return false;
    const Census *census = &table->census[table->places[column]];
    return census->numbers > census->words;
}
