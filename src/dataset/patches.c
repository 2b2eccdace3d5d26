#include "tercet/patches.h"

#include "core/memory.h"
#include "dataset/dataset.h"
#include "dataset/reading.h"
#include "pixels/bytes.h"

enum {
    PIXELS_IN_BATCH = 1 << 21
};

/* A set, with the arrays that it points to. */
typedef struct LoadedSet {
    tc_patch_set set;
    uint8_t *pixels;
    int *labels;
    size_t *groups;
} LoadedSet;

static size_t area_of(const tc_finder *finder) {
    const size_t side = tc_finder_describe(finder)->design.side;
    return side * side;
}

static size_t batch_for(const tc_finder *finder, size_t count) {
    const size_t batch = PIXELS_IN_BATCH / area_of(finder);
    return batch < count ? batch : count;
}

/* As reading_append, for the batch of paths that starts at `first`. */
static tc_status read_batch(const tc_finder *finder, const char *const *paths, size_t first,
                            size_t count, tc_reading *reading, uint8_t *pixels, size_t *sources,
                            size_t *kept) {
    const size_t area = area_of(finder);
    const size_t end = first + batch_for(finder, count - first);
    AUTO_FREE float *images = NULL;
    TRY(ALLOCATE(images, (end - first) * area));
    size_t fresh = 0;
    const tc_finder_info *info = tc_finder_describe(finder);
    TRY(reading_append((Intake){&info->fit, .span = info->design.span}, paths, first, end, reading,
                       images, sources + *kept, &fresh));
    make_bytes(images, fresh * area, pixels + *kept * area);
    *kept += fresh;
    return reading_report_progress(reading, end, count);
}

static tc_status load(const tc_dataset *dataset, const tc_finder *finder, tc_reading *reading,
                      LoadedSet *loaded) {
    const tc_finder_info *info = tc_finder_describe(finder);
    const tc_files *files = dataset->files;
    if (files->count > TC_MOST_PATCHES)
        return FAIL(TC_TOO_LARGE, "%zu pictures are more than the limit of %d", files->count,
                    TC_MOST_PATCHES);
    int indices[TC_MOST_CLASSES];
    TRY(dataset_match_classes(dataset, info->classes, info->class_count, indices));
    AUTO_FREE size_t *sources = NULL;
    TRY(ALLOCATE(sources, files->count));
    loaded->pixels = memory_zeroed(files->count, area_of(finder));
    if (!loaded->pixels)
        return TC_OUT_OF_MEMORY;
    size_t count = 0;
    for (size_t first = 0; first < files->count; first += batch_for(finder, files->count))
        TRY(read_batch(finder, (const char *const *)files->paths, first, files->count, reading,
                       loaded->pixels, sources, &count));
    if (count == 0)
        return FAIL(TC_BAD_DATA, "no picture could be read");

    TRY(ALLOCATE(loaded->labels, count));
    for (size_t i = 0; i < count; i++)
        loaded->labels[i] = indices[files->classes[sources[i]]];
    TRY(dataset_copy_groups(dataset, sources, count, &loaded->groups));
    loaded->set =
        (tc_patch_set){{loaded->pixels, count, info->design.side}, loaded->labels, loaded->groups};
    return TC_OK;
}

tc_status tc_patch_set_load(const tc_dataset *dataset, const tc_finder *finder, tc_reading *reading,
                            tc_patch_set **set) {
    *set = NULL;
    LoadedSet *loaded;
    TRY(ALLOCATE(loaded, 1));
    const tc_status status = load(dataset, finder, reading, loaded);
    if (status == TC_OK)
        *set = &loaded->set;
    else
        tc_patch_set_destroy(&loaded->set);
    return status;
}

void tc_patch_set_destroy(tc_patch_set *set) {
    LoadedSet *loaded = (LoadedSet *)set;
    if (!loaded)
        return;
    memory_free(loaded->pixels);
    memory_free(loaded->labels);
    memory_free(loaded->groups);
    memory_free(loaded);
}

tc_status tc_finder_predict_files(const tc_finder *finder, tc_device *device,
                                  const char *const *paths, size_t count, tc_reading *reading,
                                  tc_prediction_sink *sink, void *context) {
    const tc_finder_info *info = tc_finder_describe(finder);
    const size_t batch = batch_for(finder, count);
    AUTO_FREE uint8_t *pixels = NULL;
    AUTO_FREE double *probabilities = NULL;
    AUTO_FREE int *labels = NULL;
    AUTO_FREE size_t *sources = NULL;
    TRY(ALLOCATE(pixels, batch * area_of(finder)));
    TRY(ALLOCATE(probabilities, batch * info->class_count));
    TRY(ALLOCATE(labels, batch));
    TRY(ALLOCATE(sources, batch));
    for (size_t first = 0; first < count; first += batch) {
        tc_patches patches = {pixels, 0, info->design.side};
        TRY(read_batch(finder, paths, first, count, reading, pixels, sources, &patches.count));
        TRY(tc_finder_predict(finder, device, &patches, probabilities, labels));
        for (size_t i = 0; i < patches.count; i++)
            TRY(sink(context, &(tc_prediction){sources[i], NULL,
                                               probabilities + i * info->class_count, labels[i]}));
    }
    return TC_OK;
}

tc_status tc_finder_evaluate(const tc_finder *finder, tc_device *device, const tc_patch_set *set,
                             tc_report **report) {
    *report = NULL;
    const size_t count = set->patches.count;
    const int classes = tc_finder_describe(finder)->class_count;
    AUTO_FREE double *probabilities = NULL;
    AUTO_FREE int *labels = NULL;
    TRY(ALLOCATE(probabilities, count * classes));
    TRY(ALLOCATE(labels, count));
    TRY(tc_finder_predict(finder, device, &set->patches, probabilities, labels));
    return tc_report_create(&(tc_outcomes){count, classes, set->labels, labels, probabilities},
                            report);
}
