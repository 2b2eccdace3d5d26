#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/random.h"
#include "make.h"

TestSuite(table, .init = scratch_enter, .fini = scratch_leave);

static const size_t FIRST_TWO[] = {0, 1};

static tc_table *table_of(const char *text) {
    scratch_write("t.csv", text);
    tc_table *table;
    ASSERT_OK(tc_table_read("t.csv", &(tc_table_options){.listener = listener()}, &table));
    return table;
}

static tc_status read_numbers(const char *path) {
    tc_table *table;
    float values[16];
    TRY(tc_table_read(path, NULL, &table));
    const tc_status status = tc_table_numbers(table, FIRST_TWO, 2, TC_MISSING_REFUSED, values);
    tc_table_destroy(table);
    return status;
}

Test(table, every_way_of_saving_gives_the_clean_result) {
    static const char *const saved[] = {
        "a,b,kind\n1.5,-2000,x y\n0.25,1e3,é\n",
        "\ufeffa,b,kind\r\n1.5,-2000,x y\r\n0.25,1000,é",
        "a,b,kind\r1.5,-2000,x y\r0.25,1000,é\r",
        "a;b;kind\n1,5;-2.000;x y\n0,25;1.000;é\n",
        "a\tb\tkind\n1,5\t\u22122\u00a0000\tx y\n,25\t+1000\té\n",
        "a|b|kind\n1.5|-2,000|x y\n.25|1,000.0|é\n",
        "\"a\",\"b\",\"kind\"\n\"1,5\",\"-2000\",\" x y \"\n\"0,25\",\"1000\",\"é\"\n",
        "Results, 2024\n\na, b, kind\n\n1.5, -2000, x y\n,,\n0.25, 1000, é\n\n",
        "Results;;;;\n;;;;\n;a;b;kind;\n;1,5;-2000;x y;\n;0,25;1000;é;\n",
        "sep=;\na;b;kind\n(mm);[g];-\n1.5;-2000;x y\n0.25;1000;é\n",
        ",a,b,kind\n0,1.5,-2000,x y\n1,0.25,1000,é\n",
        "a b kind\n1.5   -2000 \"x y\"\n 0.25 1000  é\n"};
    for (size_t i = 0; i < COUNT_OF(saved); i++) {
        tc_table *table = table_of(saved[i]);
        const tc_table_info *info = tc_table_describe(table);
        cr_assert(info->rows == 2 && info->columns == 3 && info->has_header, "%s", saved[i]);
        cr_assert_str_eq(info->names[0], "a");
        cr_assert_str_eq(tc_table_text(table, 0, 2), "x y");
        cr_assert_str_eq(tc_table_text(table, 1, 2), "é");
        cr_assert(tc_table_is_numeric(table, 1) && !tc_table_is_numeric(table, 2));
        float values[4];
        const float expected[] = {-2000, 1.5F, 1000, 0.25F};
        ASSERT_OK(tc_table_numbers(table, (size_t[]){1, 0}, 2, TC_MISSING_REFUSED, values));
        cr_assert_arr_eq(values, expected, sizeof values, "%s", saved[i]);
        tc_table_destroy(table);
    }
}

Test(table, a_first_row_is_a_header_only_if_it_differs_from_the_rest) {
    static const struct {
        const char *text;
        size_t rows, columns;
    } cases[] = {{"1,2\n3,4\n", 2, 2},
                 {"0,1,2,3\n5.5,6,7,8\n", 1, 4},
                 {"a.png,cat\nb.png,dog\n", 2, 2},
                 {"p1,cat\np2,dog\np3,cat\n", 3, 2},
                 {"file,label\na.png,cat|dog\nb.png,\n", 2, 2},
                 {"label\nCD4 T\nCD8 T\n", 2, 1},
                 {"Gates\n\nlabel\n1\n2\n", 2, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tc_table *table = table_of(cases[i].text);
        const tc_table_info *info = tc_table_describe(table);
        cr_assert(info->rows == cases[i].rows && info->columns == cases[i].columns, "%s",
                  cases[i].text);
        tc_table_destroy(table);
    }
}

Test(table, a_fault_is_named_with_its_place) {
    static const char *const cases[][2] = {
        {"a,b\r\n1,2\r\n\r\n3,\r\n", "t.csv: row 4, column \"b\": \"\" is a missing value"},
        {"a,b\n1,2\n3,4\n#DIV/0!,5\n", "row 4, column \"a\": \"#DIV/0!\" is not a number"},
        {"a,b\n1,2\n3,1e39\n", "row 3, column \"b\": \"1e39\" is too large"},
        {"a;b\n1,5;2\n2,5;2\n3.5;4\n", "\"3.5\" has another decimal mark"},
        {"a;b\n1,234;2\n", "\"1,234\" may have decimals or thousands"},
        {"x\n1,5\n2,5\n", "one with a decimal comma"},
        {"a,b\n1,2\n3,4\n5\n", "row 4 has 1 cell, but row 1 has 2"},
        {"a,b\n1,2\n3,4\n5,6,7\n", "row 4 has 3 cells"},
        {"a,b\n1,2\n\"3,4\n5,6\n", "a quote in row 3 is never closed"},
        {"a,b\n1,caf\xe9\n", "line 2 is not in the UTF-8"},
        {"PK\3\4", "a workbook"},
        {"a,b\n", "no rows"},
        {"\n,\n", "empty"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write("t.csv", cases[i][0]);
        ASSERT_FAILS(read_numbers("t.csv"), TC_BAD_DATA, cases[i][1]);
    }
}

Test(table, missing_cells_can_be_masked) {
    tc_table *table = table_of("a,b\n1,NA\n,2\n");
    float values[4];
    ASSERT_OK(tc_table_numbers(table, FIRST_TWO, 2, TC_MISSING_AS_NAN, values));
    cr_assert(values[0] == 1 && isnan(values[1]) && isnan(values[2]) && values[3] == 2);
    tc_table_destroy(table);
}

Test(table, columns_are_found_by_name) {
    tc_table *table = table_of("x,Label,x\n1,2,3\n");
    size_t column;
    ASSERT_OK(tc_table_find(table, "label", &column));
    cr_assert_eq(column, 1);
    ASSERT_FAILS(tc_table_find(table, "x", &column), TC_BAD_DATA, "2 columns");
    ASSERT_FAILS(tc_table_find(table, "y", &column), TC_BAD_DATA, "there are x, Label, x");
    tc_table_destroy(table);
}

/* Large enough to be cut into pieces, after a first part whose quotes hold line breaks. */
Test(table, threads_agree_with_strtod_and_on_row_numbers) {
    enum {
        ROWS = 120000
    };
    static float expected[ROWS][2];
    static float values[ROWS][2];
    Random random;
    random_seed(&random, 1);
    FILE *file = fopen("t.csv", "w");
    cr_assert(file);
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < 2; column++) {
            char cell[64];
            const double value = random_between(&random, -1, 1) * pow(10, row % 60 - 30);
            snprintf(cell, sizeof cell, column ? "%.17g" : "%f", value);
            expected[row][column] = (float)strtod(cell, NULL);
            fprintf(file, "%s,", cell);
        }
        fputs(row < ROWS / 2 ? "\"two\nlines\"\r\n" : "one\r\n", file);
    }
    fclose(file);

    tc_table *table;
    ASSERT_OK(tc_table_read("t.csv", &(tc_table_options){.threads = 4}, &table));
    cr_assert_eq(tc_table_describe(table)->rows, ROWS);
    cr_assert_eq(tc_table_row_number(table, ROWS - 1), ROWS);
    ASSERT_OK(tc_table_numbers(table, FIRST_TWO, 2, TC_MISSING_REFUSED, values[0]));
    for (int i = 0; i < 2 * ROWS; i++) /* a tie between two floats may go either way */
        if (nextafterf(values[i / 2][i % 2], expected[i / 2][i % 2]) != expected[i / 2][i % 2])
            cr_assert_fail("cell %d is wrong", i);
    ASSERT_FAILS(tc_table_numbers(table, (size_t[]){2}, 1, TC_MISSING_REFUSED, values[0]),
                 TC_BAD_DATA, "row 1,");
    tc_table_destroy(table);
}

Test(table, every_allocation_may_fail) {
    scratch_write("t.csv", "Title\na,b\n1,2\n3,4\n");
    assert_survives_faults(read_numbers, "t.csv");
}
