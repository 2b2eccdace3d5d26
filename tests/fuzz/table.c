/* Text with rows and columns: CSV and its kin, and the map files .lrn and .wts. */
#include <stdlib.h>

#include "fuzz.h"
#include "tercet/io.h"

static void read_cells(const tc_table *table) {
    const tc_table_info *info = tc_table_describe(table);
    size_t column;
    fuzz_accepts(tc_table_find(table, "label", &column));
    for (size_t cell = 0; cell < info->rows * info->columns; cell++)
        if (!tc_table_text(table, cell / info->columns, cell % info->columns))
            abort();
}

void fuzz(char *bytes, size_t size) {
    const char *path = fuzz_save(bytes, size);
    fuzz_read_records(path);
    tc_table *table;
    if (fuzz_accepts(tc_table_read(path, &(tc_table_options){.threads = 1}, &table)))
        read_cells(table);
    tc_table_destroy(table);
}
