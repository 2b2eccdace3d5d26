/* Pictures as rows: decoded on several threads, and sampled on the device, a batch at a time. */
#include <math.h>

#include "core/memory.h"
#include "core/threads.h"
#include "records/records.h"
#include "tercet/dataset.h"

enum {
    USUAL_SIDE = 16,
    LONGEST_SIDE = 1024, /* a larger picture is first reduced to this */
    BATCH = 32
};

typedef struct Decoded {
    tc_status status;
    float *pixels;
    int width, height;
    char *message;
} Decoded;

static tc_status fit_picture(tc_picture *picture, const char *path, Decoded *decoded) {
    const tc_picture_info *info = tc_picture_describe(picture);
    if (info->frames != 1)
        return FAIL(TC_BAD_DATA, "%s: is a stack of %d pictures", path, info->frames);
    const double scale = fmin(1, LONGEST_SIDE / fmax(info->width, info->height));
    decoded->width = (int)fmax(1, round(scale * info->width));
    decoded->height = (int)fmax(1, round(scale * info->height));
    TRY(ALLOCATE(decoded->pixels, (size_t)decoded->width * decoded->height));
    const tc_fit fit = {.width = decoded->width, .height = decoded->height, .channels = 1};
    return tc_picture_fit(picture, 0, &fit, decoded->pixels);
}

static Decoded decode(const char *path) {
    Decoded decoded = {0};
    tc_picture *picture;
    decoded.status = tc_picture_open(path, NULL, &picture);
    if (decoded.status == TC_OK)
        decoded.status = fit_picture(picture, path, &decoded);
    if (decoded.status != TC_OK)
        decoded.message = memory_printf("%s", tc_error_message());
    tc_picture_close(picture);
    return decoded;
}

static tc_status keep_batch(tc_records *records, const tc_records_options *options,
                            const tc_files *files, size_t first, const Decoded *batch,
                            size_t count) {
    tc_records_info *info = &records->info;
    const size_t kept = info->file_count;
    tc_glyph glyphs[BATCH];
    for (size_t i = 0; i < count; i++) {
        const char *path = files->paths[first + i];
        if (batch[i].status == TC_OUT_OF_MEMORY)
            return FAIL(TC_OUT_OF_MEMORY, "%s: out of memory", path);
        if (batch[i].status != TC_OK) {
            listener_tell(options->listener, "%s", batch[i].message ? batch[i].message : path);
            info->unreadable++;
            continue;
        }
        glyphs[info->file_count - kept] =
            (tc_glyph){batch[i].pixels, batch[i].width, batch[i].height};
        if (files->classes)
            TRY(classes_assign(records, info->file_count,
                               files->class_names[files->classes[first + i]], options->unlabelled));
        TRY(records_add_path(records, path));
    }
    return tc_glyphs_sample(options->device, glyphs, info->file_count - kept,
                            info->features.glyph_side,
                            records->vectors + kept * info->features.columns);
}

static tc_status load_files(tc_records *records, const tc_records_options *options,
                            const tc_files *files) {
    tc_status status = TC_OK;
    for (size_t first = 0; first < files->count && status == TC_OK; first += BATCH) {
        const size_t count = files->count - first < BATCH ? files->count - first : BATCH;
        Decoded batch[BATCH];
        threads_prepare();
#pragma omp parallel for schedule(dynamic) num_threads(records->threads) if (count > 1)
        for (size_t i = 0; i < count; i++)
            batch[i] = decode(files->paths[first + i]);
        status = keep_batch(records, options, files, first, batch, count);
        for (size_t i = 0; i < count; i++) {
            memory_free(batch[i].pixels);
            memory_free(batch[i].message);
        }
    }
    return status;
}

/* A folder's pictures have classes if a table gives them, or if it has folders of pictures. */
static tc_status list_pictures(const char *path, const tc_records_options *options,
                               tc_files **files) {
    if (options->label_file && !options->skips_labels) {
        tc_dataset *dataset;
        TRY(tc_dataset_open(path,
                            &(tc_dataset_options){.table = options->label_file,
                                                  .label_column = options->label_column,
                                                  .listener = options->listener},
                            &dataset));
        *files = dataset->files;
        dataset->files = NULL;
        tc_dataset_destroy(dataset);
        return TC_OK;
    }
    if (!options->skips_labels) {
        const tc_status status = tc_files_list_classes(path, options->listener, files);
        if (status == TC_OK || status == TC_OUT_OF_MEMORY)
            return status;
    }
    return tc_files_list(path, true, options->listener, files);
}

static tc_status load_lists(tc_records *records, const char *const *paths, size_t count,
                            const tc_records_options *options, tc_files **lists) {
    tc_rows *rows = &records->info.rows;
    for (size_t i = 0; i < count; i++) {
        TRY(list_pictures(paths[i], options, &lists[i]));
        if (lists[i]->count == 0)
            return FAIL(TC_BAD_DATA, "%s: holds neither pictures nor FCS files", paths[i]);
        rows->count += lists[i]->count;
    }
    rows->columns = records->info.features.columns;
    records->vectors = memory_zeroed(rows->count, rows->columns * sizeof(float));
    if (!records->vectors)
        return TC_OUT_OF_MEMORY;
    for (size_t i = 0; i < count; i++)
        TRY(load_files(records, options, lists[i]));
    *rows = (tc_rows){
        .count = records->info.file_count, .columns = rows->columns, .values = records->vectors};
    if (rows->count == 0)
        return FAIL(TC_BAD_DATA, "%s: no picture could be read", paths[0]);
    TRY(ALLOCATE(records->starts, rows->count + 1));
    for (size_t i = 0; i <= rows->count; i++)
        records->starts[i] = i;
    return TC_OK;
}

tc_status pictures_load(tc_records *records, const char *const *paths, size_t count,
                        const tc_records_options *options) {
    REQUIRE(options->device, "pictures are sampled on a device, and none was given");
    if (!options->like) {
        REQUIRE(options->column_count == 0, "pictures have no columns to choose among");
        const int side = options->glyph_side ? options->glyph_side : USUAL_SIDE;
        const tc_features features = {.columns =
                                          side > 0 && side <= TC_MAX_GLYPH_SIDE ? side * side : 0,
                                      .glyph_side = side,
                                      .unlabelled = options->unlabelled};
        TRY(features_copy(features, &records->feature_memory, &records->info.features));
    }
    AUTO_FREE tc_files **lists = memory_zeroed(count, sizeof(tc_files *));
    if (!lists)
        return TC_OUT_OF_MEMORY;
    const tc_status status = load_lists(records, paths, count, options, lists);
    for (size_t i = 0; i < count; i++)
        tc_files_destroy(lists[i]);
    return status;
}
