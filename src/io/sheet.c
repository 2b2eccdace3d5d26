#include "io/sheet.h"

#include <errno.h>
#include <string.h>

#include <sys/stat.h>

#include "core/file.h"
#include "core/memory.h"
#include "core/names.h"
#include "io/columns.h"

static tc_status choose_reader(Datasheet *sheet) {
    char lead[8] = {0};
    TRY(file_read_part(sheet->path, 0, lead, sheet->file_size < 7 ? 0 : 7));
    sheet->reader = &text_sheet_reader;
    if (strncmp(lead, "\x93NUMPY", 6) == 0)
        sheet->reader = &npy_sheet_reader;
    if (strncmp(lead, "FCS", 3) == 0 && lead[4] == '.' && lead[6] == ' ')
        sheet->reader = &fcs_sheet_reader;
    return TC_OK;
}

tc_status sheet_open(const char *path, int threads, tc_listener listener, Datasheet *sheet) {
    *sheet =
        (Datasheet){.path = memory_printf("%s", path), .threads = threads, .listener = listener};
    if (!sheet->path)
        return TC_OUT_OF_MEMORY;
    struct stat facts;
    if (stat(path, &facts) != 0)
        return FAIL(TC_FILE_FAILED, "%s: %s", path, strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return FAIL(TC_FILE_FAILED, "%s: not a regular file", path);
    sheet->file_size = facts.st_size;
    tc_status status = choose_reader(sheet);
    if (status == TC_OK)
        status = sheet->reader->open(sheet);
    if (status == TC_OK && sheet->rows == 0)
        status = FAIL(TC_BAD_DATA, "there are no rows");
    return status == TC_OK ? TC_OK : FAIL(status, "%s: %s", path, tc_error_message());
}

void sheet_close(Datasheet *sheet) {
    if (sheet->state)
        sheet->reader->close(sheet->state);
    memory_free(sheet->names);
    memory_free(sheet->markers);
    json_decref(sheet->places);
    memory_free(sheet->roles);
    memory_free(sheet->path);
}

tc_status sheet_set_columns(Datasheet *sheet, const char *const *names, size_t count) {
    if (count == 0 || count > TC_MAX_COLUMNS)
        return FAIL(count ? TC_TOO_LARGE : TC_BAD_DATA, "there must be 1 to %d columns",
                    TC_MAX_COLUMNS);
    sheet->columns = count;
    sheet->has_names = names != NULL;
    TRY(ALLOCATE(sheet->roles, count));
    TRY(names_copy(names, count, &sheet->names));
    sheet->places = json_object();
    for (size_t i = 0; i < count; i++) {
        const json_int_t place =
            json_object_get(sheet->places, sheet->names[i]) ? -1 : (json_int_t)i;
        if (json_object_set_new_nocheck(sheet->places, sheet->names[i], json_integer(place)) != 0)
            return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    }
    return TC_OK;
}

static Columns columns_of(const Datasheet *sheet) {
    return (Columns){sheet->path, sheet->columns, sheet->names, sheet->markers, sheet->has_names};
}

const char *sheet_name(const Datasheet *sheet, size_t column) {
    return columns_name(columns_of(sheet), column);
}

tc_status sheet_find(const Datasheet *sheet, const char *name, size_t *column) {
    const json_t *place = json_object_get(sheet->places, name);
    if (*name && place && json_integer_value(place) >= 0) {
        *column = (size_t)json_integer_value(place);
        return TC_OK;
    }
    return columns_find(columns_of(sheet), name, column);
}
