#include "core/memory.h"
#include "dataset/dataset.h"
#include "dataset/reading.h"

/* A set, with the arrays that it points to. */
typedef struct LoadedSet {
    tc_training_set set;
    int *labels;
    size_t *groups;
    const char **names;
} LoadedSet;

static tc_status read_images(const tc_files *files, const tc_classifier *classifier,
                             tc_reading *reading, tc_training_set *set, size_t *sources) {
    set->images =
        memory_zeroed(files->count, tc_classifier_describe(classifier)->image_size * sizeof(float));
    if (!set->images)
        return FAIL(TC_OUT_OF_MEMORY, "training holds all %zu pictures at the net's size: %s",
                    files->count, tc_error_message());
    const size_t batch = tc_batch_for_files(classifier, files->count);
    for (size_t first = 0; first < files->count; first += batch) {
        const size_t end = files->count - first < batch ? files->count : first + batch;
        TRY(reading_append(
            (Intake){&tc_classifier_describe(classifier)->fit, .classifier = classifier},
            (const char *const *)files->paths, first, end, reading, set->images, sources,
            &set->count));
        TRY(reading_report_progress(reading, end, files->count));
    }
    return TC_OK;
}

static tc_status check_every_class_was_read(const tc_files *files, const size_t *sources,
                                            size_t count) {
    bool was_read[TC_MOST_CLASSES] = {false};
    for (size_t i = 0; i < count; i++)
        was_read[files->classes[sources[i]]] = true;
    for (int i = 0; i < files->class_count; i++)
        if (!was_read[i])
            return FAIL(TC_BAD_DATA, "no picture of class %s could be read", files->class_names[i]);
    return TC_OK;
}

static tc_status load(const tc_dataset *dataset, const tc_classifier *classifier,
                      tc_reading *reading, LoadedSet *loaded) {
    const tc_files *files = dataset->files;
    tc_training_set *set = &loaded->set;
    int indices[TC_MOST_CLASSES];
    const tc_classifier_info *info = tc_classifier_describe(classifier);
    TRY(dataset_match_classes(dataset, info->classes, info->class_count, indices));
    AUTO_FREE size_t *sources = NULL;
    TRY(ALLOCATE(sources, files->count));
    TRY(read_images(files, classifier, reading, set, sources));
    TRY(check_every_class_was_read(files, sources, set->count));

    TRY(ALLOCATE(loaded->labels, set->count));
    TRY(ALLOCATE(loaded->names, set->count));
    for (size_t i = 0; i < set->count; i++) {
        loaded->labels[i] = indices[files->classes[sources[i]]];
        loaded->names[i] = files->paths[sources[i]];
    }
    set->labels = loaded->labels;
    set->names = loaded->names;
    TRY(dataset_copy_groups(dataset, sources, set->count, &loaded->groups));
    set->groups = loaded->groups;
    return TC_OK;
}

tc_status tc_training_set_load(const tc_dataset *dataset, const tc_classifier *classifier,
                               tc_reading *reading, tc_training_set **set) {
    *set = NULL;
    LoadedSet *loaded;
    TRY(ALLOCATE(loaded, 1));
    const tc_status status = load(dataset, classifier, reading, loaded);
    if (status == TC_OK)
        *set = &loaded->set;
    else
        tc_training_set_destroy(&loaded->set);
    return status;
}

void tc_training_set_destroy(tc_training_set *set) {
    LoadedSet *loaded = (LoadedSet *)set;
    if (!loaded)
        return;
    memory_free(loaded->set.images);
    memory_free(loaded->labels);
    memory_free(loaded->groups);
    memory_free(loaded->names);
    memory_free(loaded);
}
