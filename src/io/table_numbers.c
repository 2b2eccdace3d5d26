/* A table's cells as floats. */
#include <float.h>
#include <math.h>

#include "core/memory.h"
#include "core/threads.h"
#include "io/number.h"
#include "io/table.h"

enum {
    LEAST_CELLS_FOR_THREADS = 1 << 16
};

/* What to do with one place in the row. */
typedef struct Use {
    bool is_wanted;
    char mark; /* 0 if the first rows did not show it */
    size_t column, slot;
} Use;

typedef struct Conversion {
    const tc_table *table;
    const Use *uses;
    size_t places; /* as far as the last that is wanted */
    tc_missing missing;
} Conversion;

static char likelier_mark(size_t points, size_t commas, char otherwise) {
    if (points == commas)
        return otherwise;
    return points > commas ? '.' : ',';
}

static char mark_of_table(const tc_table *table) {
    size_t points = 0;
    size_t commas = 0;
    for (size_t place = 0; place < table->width; place++) {
        points += table->census[place].points;
        commas += table->census[place].commas;
    }
    return likelier_mark(points, commas, 0);
}

/* "1.234" is in doubt only among semicolons, the sign of a spreadsheet with decimal commas. */
static const char *read_with_either_mark(const char *cell, char separator, double *value) {
    double with_comma;
    if (!number_parse(cell, ',', &with_comma))
        return number_parse(cell, '.', value) ? NULL : "is not a number";
    if (!number_parse(cell, '.', value))
        *value = with_comma;
    if (*value == with_comma || (separator != ';' && !strchr(cell, ',')))
        return NULL;
    return "may have decimals or thousands; save it without thousands separators, or with another "
           "number of decimals";
}

/* Gives what is wrong with the cell, or NULL. */
static const char *read_unusual(const Conversion *conversion, const char *cell, char mark,
                                double *value) {
    if (number_is_missing(cell)) {
        *value = NAN;
        return conversion->missing == TC_MISSING_AS_NAN ? NULL : "is a missing value";
    }
    if (!mark)
        return read_with_either_mark(cell, conversion->table->options.separator, value);
    return number_is_one(cell) ? "has another decimal mark than the rest" : "is not a number";
}

static tc_status convert_row(const Conversion *conversion, const Row *row, float *values) {
    const char *next = row->cells;
    for (size_t place = 0; place < conversion->places; place++) {
        const Use *use = &conversion->uses[place];
        const char *cell = place < row->count ? next : NO_CELL;
        if (!use->is_wanted) {
            next = cell_after(cell);
            continue;
        }
        double value = 0;
        const bool is_whole = !use->mark && !cell[strspn(cell, "-0123456789")];
        const char *end =
            use->mark || is_whole ? number_parse(cell, is_whole ? '.' : use->mark, &value) : NULL;
        const char *fault = end ? NULL : read_unusual(conversion, cell, use->mark, &value);
        if (fabs(value) > FLT_MAX)
            fault = "is too large";
        if (fault)
            return FAIL(TC_BAD_DATA, "%s: row %zu, column \"%s\": \"%.60s\" %s",
                        conversion->table->path, row->number, conversion->table->names[use->column],
                        cell, fault);
        values[use->slot] = (float)value;
        next = end ? end + 1 : cell_after(cell);
    }
    return TC_OK;
}

static tc_status plan(const tc_table *table, const size_t *columns, size_t count, Use *uses,
                      size_t *places) {
    const char usual_mark = mark_of_table(table);
    for (size_t slot = 0; slot < count; slot++) {
        REQUIRE(columns[slot] < table->info.columns, "%s: there is no column %zu", table->path,
                columns[slot]);
        const size_t place = table->places[columns[slot]];
        REQUIRE(!uses[place].is_wanted, "%s: column \"%s\" is asked for twice", table->path,
                table->names[columns[slot]]);
        const Census *census = &table->census[place];
        uses[place] = (Use){true, table->options.decimal_mark, columns[slot], slot};
        if (!uses[place].mark)
            uses[place].mark = likelier_mark(census->points, census->commas, usual_mark);
        *places = place >= *places ? place + 1 : *places;
    }
    return TC_OK;
}

tc_status tc_table_numbers(const tc_table *table, const size_t *columns, size_t count,
                           tc_missing missing, float *values) {
    REQUIRE(table && columns && values, "tc_table_numbers needs a table, columns and a place");
    AUTO_FREE Use *uses = NULL;
    TRY(ALLOCATE(uses, table->width));
    Conversion conversion = {table, uses, 0, missing};
    TRY(plan(table, columns, count, uses, &conversion.places));

    const size_t rows = table->info.rows;
    size_t first_bad = SIZE_MAX;
    threads_prepare();
#pragma omp parallel for reduction(min                                                             \
                                   : first_bad)                                                    \
    num_threads(table->options.threads) if (rows * count >= LEAST_CELLS_FOR_THREADS)
    for (size_t row = 0; row < rows; row++)
        if (row < first_bad &&
            convert_row(&conversion, &table->body[row], values + row * count) != TC_OK)
            first_bad = row;

    /* Again, so that the message is this thread's. */
    if (first_bad < rows)
        return convert_row(&conversion, &table->body[first_bad], values + first_bad * count);
    return TC_OK;
}
