#include "io/table.h"

#include "core/memory.h"
#include "core/threads.h"
#include "io/columns.h"

tc_status table_create(const char *path, const tc_table_options *options, tc_table **table) {
    const tc_table_options given = options ? *options : (tc_table_options){0};
    REQUIRE(!given.decimal_mark || given.decimal_mark == '.' || given.decimal_mark == ',',
            "the decimal mark must be a point or a comma");
    REQUIRE(given.threads >= 0, "a table cannot be read with %d threads", given.threads);
    TRY(ALLOCATE(*table, 1));
    (*table)->options = given;
    (*table)->options.threads = given.threads ? given.threads : threads_available();
    (*table)->path = memory_printf("%s", path);
    return (*table)->path ? TC_OK : TC_OUT_OF_MEMORY;
}

tc_status table_split(tc_table *table, size_t lines_before) {
    tc_table_options *options = &table->options;
    const Text *text = &table->text;
    if (!options->separator)
        TRY(cells_find_separator(text->start, text->size, &options->separator));
    memory_free(table->cells.rows);
    return cells_split(text->start, text->size, lines_before, options->separator, options->threads,
                       &table->cells);
}

static tc_status parse(tc_table *table) {
    TRY(text_read(table->path, 0, -1, CELLS_PADDING, table->options.threads, &table->text));
    TRY(table_split(table, 0));
    return table_lay_out(table);
}

tc_status tc_table_read(const char *path, const tc_table_options *options, tc_table **table) {
    REQUIRE(table, "tc_table_read needs a place for the table");
    *table = NULL;
    REQUIRE(path, "tc_table_read needs a path");
    tc_status status = table_create(path, options, table);
    if (status == TC_OK) {
        status = parse(*table);
        if (status != TC_OK)
            status_explain("%s: %s", path, tc_error_message());
    }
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

tc_status tc_table_find(const tc_table *table, const char *name, size_t *column) {
    REQUIRE(table && name && column, "tc_table_find needs a table, a name and a place");
    const tc_table_info *info = &table->info;
    return columns_find((Columns){table->path, info->columns, info->names, NULL, info->has_header},
                        name, column);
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
