/* The text files of somoclu and ESOM Tools. Their headers give a map's rows before its columns. */
#include <stdlib.h>
#include <string.h>

#include "core/file.h"
#include "core/memory.h"
#include "io/draft.h"
#include "io/sheet.h"
#include "tercet/records.h"

/* Lines of numbers under a map's size and, if it is not 0, a second figure. */
typedef struct Numbers {
    tc_lattice lattice;
    int figure;
    const float *values;
    size_t count, width;
} Numbers;

static void print_numbers(FILE *file, const void *subject) {
    const Numbers *numbers = subject;
    fprintf(file, "%%%d %d\n", numbers->lattice.height, numbers->lattice.width);
    if (numbers->figure)
        fprintf(file, "%%%d\n", numbers->figure);
    for (size_t i = 0; i < numbers->count; i++)
        fprintf(file, "%.9g%c", numbers->values[i], (i + 1) % numbers->width ? ' ' : '\n');
}

tc_status tc_som_write_weights(const tc_som *som, const char *path) {
    REQUIRE(som && path, "tc_som_write_weights needs a map and a path");
    const tc_som_info *info = tc_som_describe(som);
    const size_t count = (size_t)info->nodes * info->columns;
    AUTO_FREE float *weights = NULL;
    TRY(ALLOCATE(weights, count));
    tc_som_get_weights(som, weights);
    return draft_save(
        path, print_numbers,
        &(Numbers){info->design.lattice, info->columns, weights, count, info->columns});
}

tc_status tc_som_write_heights(const tc_som *som, const char *path) {
    REQUIRE(som && path, "tc_som_write_heights needs a map and a path");
    const tc_som_info *info = tc_som_describe(som);
    const tc_lattice lattice = info->design.lattice;
    AUTO_FREE float *heights = NULL;
    TRY(ALLOCATE(heights, info->nodes));
    tc_som_heights(som, heights);
    return draft_save(path, print_numbers,
                      &(Numbers){lattice, 0, heights, info->nodes, lattice.width});
}

typedef struct Matches {
    tc_lattice lattice;
    const int *nodes;
    size_t count;
} Matches;

static void print_matches(FILE *file, const void *subject) {
    const Matches *matches = subject;
    const int width = matches->lattice.width;
    size_t placed = 0;
    for (size_t row = 0; row < matches->count; row++)
        placed += matches->nodes[row] >= 0;
    fprintf(file, "%%%d %d\n%%%zu\n", matches->lattice.height, width, placed);
    for (size_t row = 0; row < matches->count; row++)
        if (matches->nodes[row] >= 0)
            fprintf(file, "%zu %d %d\n", row, matches->nodes[row] / width,
                    matches->nodes[row] % width);
}

tc_status tc_som_write_matches(const tc_som *som, const int *nodes, size_t count,
                               const char *path) {
    REQUIRE(som && nodes && path, "tc_som_write_matches needs a map, nodes and a path");
    return draft_save(path, print_matches,
                      &(Matches){tc_som_describe(som)->design.lattice, nodes, count});
}

/* A 3x4 map has as many nodes as a 4x3, but other neighbours. A file may have no header. */
static tc_status check_header(const Datasheet *sheet, tc_lattice lattice) {
    char line[32] = {0};
    const int64_t most = sizeof line - 1;
    const size_t size = (size_t)(sheet->file_size < most ? sheet->file_size : most);
    if (file_read_part(sheet->path, 0, line, size) != TC_OK)
        return FAIL(TC_FILE_FAILED, "%s: %s", sheet->path, tc_error_message());
    line[strcspn(line, "\r\n")] = '\0';
    char *rest = strchr(line, '%');
    const long height = rest ? strtol(rest + 1, &rest, 10) : 0;
    const long width = rest ? strtol(rest, NULL, 10) : 0;
    if (height > 0 && width > 0 && (height != lattice.height || width != lattice.width))
        return FAIL(TC_BAD_DATA, "%s: is of a map of size %ldx%ld, not %dx%d", sheet->path, width,
                    height, lattice.width, lattice.height);
    return TC_OK;
}

static tc_status read_weights(tc_som *som, Datasheet *sheet) {
    const tc_som_info *info = tc_som_describe(som);
    TRY(check_header(sheet, info->design.lattice));
    if (sheet->rows != (size_t)info->nodes || sheet->columns != (size_t)info->columns)
        return FAIL(TC_BAD_DATA, "%s: has %zu nodes of %zu columns, but the map has %d of %d",
                    sheet->path, sheet->rows, sheet->columns, info->nodes, info->columns);
    AUTO_FREE size_t *columns = NULL;
    AUTO_FREE float *weights = NULL;
    TRY(ALLOCATE(columns, sheet->columns));
    TRY(ALLOCATE(weights, sheet->rows * sheet->columns));
    for (size_t i = 0; i < sheet->columns; i++)
        columns[i] = i;
    TRY(sheet->reader->read(sheet, 0, sheet->rows, columns, sheet->columns, weights));
    const tc_status status = tc_som_set_weights(som, weights);
    return status == TC_OK ? TC_OK : FAIL(status, "%s: %s", sheet->path, tc_error_message());
}

tc_status tc_som_read_weights(tc_som *som, const char *path) {
    REQUIRE(som && path, "tc_som_read_weights needs a map and a path");
    Datasheet sheet;
    tc_status status = sheet_open(path, 0, (tc_listener){0}, &sheet);
    if (status == TC_OK)
        status = read_weights(som, &sheet);
    sheet_close(&sheet);
    return status;
}
