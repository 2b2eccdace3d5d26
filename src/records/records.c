/* Files, one after another, as rows. */
#include "records/records.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/memory.h"
#include "core/threads.h"
#include "io/format.h"

static bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static int is_fcs(const struct dirent *entry) {
    return *entry->d_name != '.' && name_ends_with(entry->d_name, ".fcs");
}

tc_status records_add_path(tc_records *records, const char *path) {
    const size_t count = records->info.file_count;
    if ((count & (count - 1)) == 0) { /* room doubles */
        char **paths = memory_resized(records->paths, 2 * count + 1, sizeof *paths);
        if (!paths)
            return TC_OUT_OF_MEMORY;
        records->paths = paths;
        records->info.paths = (const char *const *)paths;
    }
    records->paths[count] = memory_printf("%s", path);
    records->info.file_count += records->paths[count] != NULL;
    return records->paths[count] ? TC_OK : TC_OUT_OF_MEMORY;
}

/* Adds them in natural order, or with no records only counts them. */
static tc_status add_fcs_files(tc_records *records, const char *folder, int *count) {
    struct dirent **entries;
    *count = scandir(folder, &entries, is_fcs, versionsort);
    if (*count < 0)
        return FAIL(TC_FILE_FAILED, "%s: %s", folder, strerror(errno));
    tc_status status = TC_OK;
    for (int i = 0; i < *count; i++) {
        if (records && status == TC_OK) {
            AUTO_FREE char *path = memory_printf(
                "%s%s%s", folder, name_ends_with(folder, "/") ? "" : "/", entries[i]->d_name);
            status = path ? records_add_path(records, path) : TC_OUT_OF_MEMORY;
        }
        free(entries[i]);
    }
    free(entries);
    return status;
}

bool tc_records_are_pictures(const char *path) {
    int count;
    tc_format format;
    if (is_folder(path))
        return add_fcs_files(NULL, path, &count) == TC_OK && count == 0;
    return format_of_name(path, &format) && format != TC_FORMAT_NPY;
}

static tc_status read_rows(void *context, size_t first, size_t count, float *values) {
    const tc_records *records = context;
    REQUIRE(first <= records->info.rows.count && count <= records->info.rows.count - first,
            "there are only %zu rows", records->info.rows.count);
    for (size_t file = 0; count > 0; file++) {
        if (records->starts[file + 1] <= first)
            continue;
        const size_t left = records->starts[file + 1] - first;
        const size_t rows = left < count ? left : count;
        TRY(selection_read(records, file, first - records->starts[file], rows, values));
        first += rows;
        count -= rows;
        values += rows * records->info.rows.columns;
    }
    return TC_OK;
}

static tc_status open_sheets(tc_records *records, const char *const *paths, size_t count,
                             const tc_records_options *options) {
    for (size_t i = 0; i < count; i++)
        TRY(is_folder(paths[i]) ? add_fcs_files(records, paths[i], &(int){0})
                                : records_add_path(records, paths[i]));
    const size_t files = records->info.file_count;
    TRY(ALLOCATE(records->sheets, files));
    TRY(ALLOCATE(records->selections, files));
    TRY(ALLOCATE(records->starts, files + 1));
    for (size_t i = 0; i < files; i++) {
        Datasheet *sheet = &records->sheets[records->sheet_count++];
        TRY(sheet_open(records->paths[i], records->threads, options->listener, sheet));
        if (i == 0 && !options->like)
            TRY(selection_choose_features(sheet, options, records));
        TRY(selection_plan(&records->info.features, sheet, &records->selections[i]));
        records->starts[i + 1] = records->starts[i] + sheet->rows;
    }
    records->info.rows =
        (tc_rows){records->starts[files], records->info.features.columns, NULL, read_rows, records};
    return options->skips_labels ? TC_OK : classes_read(records, options);
}

static tc_status open_all(tc_records *records, const char *const *paths, size_t count,
                          const tc_records_options *options) {
    const bool are_pictures = tc_records_are_pictures(paths[0]);
    for (size_t i = 1; i < count; i++)
        if (tc_records_are_pictures(paths[i]) != are_pictures)
            return FAIL(TC_BAD_DATA, "%s: pictures and tables cannot be mixed", paths[i]);
    if (options->like && (options->like->glyph_side > 0) != are_pictures)
        return FAIL(TC_BAD_DATA, "%s: the map is for %s", paths[0],
                    are_pictures ? "tables, not pictures" : "pictures, not tables");
    records->threads = options->threads > 0 ? options->threads : threads_available();
    tc_records_options complete = *options;
    if (options->like) {
        TRY(features_copy(*options->like, &records->feature_memory, &records->info.features));
        complete.unlabelled = options->unlabelled ? options->unlabelled : options->like->unlabelled;
    }
    TRY((are_pictures ? pictures_load : open_sheets)(records, paths, count, &complete));
    records->info.starts = records->starts;
    return classes_finish(records);
}

tc_status tc_records_open(const char *const *paths, size_t count, const tc_records_options *options,
                          tc_records **records) {
    REQUIRE(records, "there is nowhere to put the records");
    *records = NULL;
    REQUIRE(paths && count > 0, "records need at least one path");
    TRY(ALLOCATE(*records, 1));
    const tc_status status =
        open_all(*records, paths, count, options ? options : &(tc_records_options){0});
    if (status != TC_OK) {
        tc_records_close(*records);
        *records = NULL;
    }
    return status;
}

void tc_records_close(tc_records *records) {
    if (!records)
        return;
    for (size_t i = 0; i < records->sheet_count; i++) {
        sheet_close(&records->sheets[i]);
        selection_release(&records->selections[i]);
    }
    for (size_t i = 0; i < records->info.file_count; i++)
        memory_free(records->paths[i]);
    void *const owned[] = {records->paths,      records->starts,  records->sheets,
                           records->selections, records->vectors, records->classes,
                           records->class_names};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        memory_free(owned[i]);
    features_release(&records->feature_memory);
    json_decref(records->class_numbers);
    memory_free(records);
}

const tc_records_info *tc_records_describe(const tc_records *records) {
    return &records->info;
}
