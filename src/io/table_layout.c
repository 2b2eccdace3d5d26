/* Where the table lies in a sheet: titles, header, body, and which places are columns. */
#include <stdlib.h>

#include "core/memory.h"
#include "io/format.h"
#include "io/number.h"
#include "io/table.h"

static void count_cell(Census *census, const char *cell) {
    double value;
    const bool with_point = number_parse(cell, '.', &value);
    const bool with_comma = number_parse(cell, ',', &value);
    census->numbers += with_point || with_comma;
    census->words += !with_point && !with_comma && !number_is_missing(cell);
    census->points += with_point && !with_comma;
    census->commas += with_comma && !with_point;
}

/* Of the first rows from `first` on, against the cells of `top`. */
static tc_status take_census(tc_table *table, const Row *top, const Row *first) {
    memory_free(table->census);
    table->width = top->count;
    TRY(ALLOCATE(table->census, table->width));
    const size_t rows = cells_sampled((size_t)(table->cells.rows + table->cells.count - first));
    for (const Row *row = first; row < first + rows; row++) {
        const char *cell = row->cells;
        const char *above = top->cells;
        for (size_t place = 0; place < row->count && place < top->count; place++) {
            count_cell(&table->census[place], cell);
            table->census[place].repeats_top |= *cell && strcmp(cell, above) == 0;
            cell = cell_after(cell);
            above = cell_after(above);
        }
    }
    return TC_OK;
}

/* pandas names columns 0, 1, 2... when nobody else does. */
static bool counts_from_zero(const Row *row) {
    const uint32_t skipped = !*row->cells;
    const char *cell = row->cells + skipped;
    for (uint32_t i = 0; i + skipped < row->count; i++, cell = cell_after(cell)) {
        char *end;
        if (strtoul(cell, &end, 10) != i || end == cell || *end)
            return false;
    }
    return row->count >= 4;
}

static tc_status looks_like_header(tc_table *table, const Row *top, bool *is_header) {
    TRY(take_census(table, top, top + 1));
    Census above_numbers = {0};
    Census all = {0};
    bool looks_like_a_label = false;
    const char *cell = top->cells;
    for (size_t place = 0; place < top->count; place++, cell = cell_after(cell)) {
        const Census *below = &table->census[place];
        tc_format format;
        if (below->numbers > below->words)
            count_cell(&above_numbers, cell);
        count_cell(&all, cell);
        looks_like_a_label |= below->repeats_top || format_of_name(cell, &format);
    }
    if (above_numbers.words + above_numbers.numbers > 0)
        *is_header = above_numbers.words >= above_numbers.numbers || counts_from_zero(top);
    else
        *is_header = !looks_like_a_label && all.words >= all.numbers;
    return TC_OK;
}

static size_t filled_cells(const Row *row, size_t *numbers) {
    size_t filled = 0;
    *numbers = 0;
    const char *cell = row->cells;
    for (uint32_t i = 0; i < row->extent; i++, cell = cell_after(cell)) {
        filled += *cell != '\0';
        *numbers += number_is_one(cell);
    }
    return filled;
}

/* NumPy puts a # before its header too, so a comment is one only above more words. */
static bool is_comment(const Row *row) {
    size_t numbers;
    filled_cells(row + 1, &numbers);
    return strncmp(row->cells, "# ", 2) == 0 && numbers == 0;
}

static bool is_word(const char *cell) {
    return !number_is_one(cell) && !number_is_missing(cell);
}

/* With one column, only numbers below can show where the titles end. */
static const Row *last_word_above_numbers(const Cells *cells) {
    const size_t sampled = cells_sampled(cells->count);
    size_t words = 0;
    while (words < sampled && is_word(cells->rows[words].cells))
        words++;
    for (size_t i = words; i < sampled; i++)
        if (is_word(cells->rows[i].cells))
            return cells->rows;
    const bool is_parted = words > 1 && cells->rows[words - 1].number > words;
    return is_parted && words < sampled ? &cells->rows[words - 1] : cells->rows;
}

static const Row *first_full_row(const Cells *cells) {
    size_t agree;
    if (cells_usual_width(cells, false, &agree) == 1)
        return last_word_above_numbers(cells);
    uint32_t full = cells_usual_width(cells, true, &agree);
    if (full == 1)
        full = 2; /* a list whose labels are mostly blank */
    const Row *end = cells->rows + cells_sampled(cells->count);
    for (const Row *row = cells->rows; row < end; row++)
        if (row->extent >= full && (row + 1 == end || !is_comment(row)))
            return row;
    return cells->rows;
}

static bool are_lone_words(const Row *first, const Row *end) {
    for (const Row *row = first; row < end; row++) {
        size_t numbers;
        tc_format format;
        if (filled_cells(row, &numbers) > 1 || numbers || format_of_name(row->cells, &format))
            return false;
    }
    return true;
}

/* "x" above "1,5" may be a title above two columns, or a header above one. */
static bool may_be_one_column(const tc_table *table, const Row *top) {
    return table->options.separator == ',' && top->count == 2 && top[-1].count == 1 &&
           number_is_one(top->cells) && number_is_one(row_cell(top, 1)) &&
           !strchr(top->cells, '.') && !strpbrk(row_cell(top, 1), ".-");
}

/* Short rows at the top are titles if a header follows them, or if each is a lone phrase. */
static tc_status find_top(tc_table *table, const Row **top) {
    const Row *first = table->cells.rows;
    bool *has_header = &table->info.has_header;
    *top = first_full_row(&table->cells);
    TRY(looks_like_header(table, *top, has_header));
    if (*top > first && !*has_header && !are_lone_words(first, *top)) {
        *top = first;
        TRY(looks_like_header(table, *top, has_header));
    }
    if (*top > first && may_be_one_column(table, *top))
        return FAIL(TC_BAD_DATA,
                    "row %zu may be two numbers, or one with a decimal comma; name every column, "
                    "or use decimal points",
                    (*top)->number);
    if (table->options.header != TC_HEADER_DETECT)
        *has_header = table->options.header == TC_HEADER_PRESENT;
    if (*top > first)
        listener_tell(table->options.listener, "%s: the table starts in row %zu, below a title",
                      table->path, (*top)->number);
    return TC_OK;
}

/* Such as "(mm),[kg],-". A dash alone would otherwise pass for a missing number. */
static bool holds_units(const Row *row) {
    const char *cell = row->cells;
    for (uint32_t i = 0; i < row->extent; i++, cell = cell_after(cell)) {
        const bool is_unit = (*cell == '(' || *cell == '[') && !strchr("0123456789", cell[1]);
        if (!is_unit && *cell && strcmp(cell, "-") != 0)
            return false;
    }
    return true;
}

tc_status table_take_body(tc_table *table, size_t skipped) {
    const Row *top = &table->top;
    skipped = skipped < table->cells.count ? skipped : table->cells.count;
    table->body = table->cells.rows + skipped;
    table->info.rows = table->cells.count - skipped;
    for (const Row *row = table->body; row < table->body + table->info.rows; row++)
        if (row->count < top->extent || row->extent > top->count)
            return FAIL(TC_BAD_DATA, "row %zu has %u cell%s, but row %zu has %u", row->number,
                        row->count, row->count == 1 ? "" : "s", top->number, top->count);
    return TC_OK;
}

static bool is_empty_below(const tc_table *table, size_t place) {
    for (const Row *row = table->body; row < table->body + table->info.rows; row++)
        if (place < row->extent && *row_cell(row, place))
            return false;
    return true;
}

/* R and pandas write each row's number in a first column without a name. */
static bool starts_with_row_numbers(const tc_table *table) {
    long previous = -1;
    for (size_t i = 0; i < cells_sampled(table->info.rows); i++) {
        char *end;
        const long number = strtol(table->body[i].cells, &end, 10);
        if (*end || end == table->body[i].cells || number <= previous)
            return false;
        previous = number;
    }
    return table->info.has_header;
}

static tc_status find_columns(tc_table *table, const Row *top) {
    TRY(ALLOCATE(table->places, table->width));
    TRY(ALLOCATE(table->names, table->width));
    table->info.names = (const char *const *)table->names;
    const char *cell = top->cells;
    for (size_t place = 0; place < table->width; place++, cell = cell_after(cell)) {
        if (!*cell && is_empty_below(table, place))
            continue;
        if (!*cell && place == 0 && starts_with_row_numbers(table)) {
            listener_tell(table->options.listener, "%s: the first column only numbers the rows",
                          table->path);
            continue;
        }
        const size_t column = table->info.columns++;
        table->places[column] = place;
        table->names[column] = table->info.has_header && *cell ? memory_printf("%s", cell)
                                                               : memory_printf("%zu", column + 1);
        if (!table->names[column])
            return TC_OUT_OF_MEMORY;
    }
    return TC_OK;
}

tc_status table_lay_out(tc_table *table) {
    if (table->cells.count == 0)
        return FAIL(TC_BAD_DATA, "the table is empty");
    const Row *top;
    TRY(find_top(table, &top));
    table->body = top + table->info.has_header;
    const Row *end = table->cells.rows + table->cells.count;
    if (table->info.has_header && table->body < end && holds_units(table->body))
        listener_tell(table->options.listener, "%s: row %zu only gives units", table->path,
                      table->body++->number);
    table->top = (Row){NULL, top->number, top->count, top->extent};
    TRY(table_take_body(table, (size_t)(table->body - table->cells.rows)));
    if (table->info.rows == 0)
        return FAIL(TC_BAD_DATA, "the table has a header but no rows");

    TRY(take_census(table, top, table->body));
    return find_columns(table, top);
}
