#include "dataset/dataset.h"

#include <string.h>

#include "core/memory.h"
#include "metrics/classes.h"

const char *dataset_path_below(const char *folder, const char *path) {
    size_t length = strlen(folder);
    while (length > 0 && folder[length - 1] == '/')
        length--;
    if (strncmp(path, folder, length) != 0 || path[length] != '/')
        return path;
    return path + length + strspn(path + length, "/");
}

tc_status dataset_number_group(tc_dataset *dataset, json_t *numbers, const char *name,
                               size_t length, size_t *group) {
    const json_t *known = json_object_getn(numbers, name, length);
    *group = known ? (size_t)json_integer_value(known) : dataset->group_count++;
    /* A picture with no group's name is a group by itself. */
    if (!known && length > 0 &&
        json_object_setn_new_nocheck(numbers, name, length, json_integer((json_int_t)*group)) != 0)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory for the names of groups");
    return TC_OK;
}

tc_status dataset_match_classes(const tc_dataset *dataset, const char *const *classes, int count,
                                int indices[TC_MOST_CLASSES]) {
    const tc_files *files = dataset->files;
    for (size_t i = 0; i < files->count; i++)
        indices[files->classes[i]] = -1;
    for (size_t i = 0; i < files->count; i++) {
        const int own = files->classes[i];
        if (indices[own] < 0 &&
            classes_find(classes, count, files->class_names[own], &indices[own]) != TC_OK)
            return FAIL(TC_BAD_DATA, "%s: %s", files->paths[i], tc_error_message());
    }
    return TC_OK;
}

tc_status dataset_copy_groups(const tc_dataset *dataset, const size_t *sources, size_t count,
                              size_t **groups) {
    if (!dataset->groups)
        return TC_OK;
    AUTO_FREE size_t *last_members = NULL;
    TRY(ALLOCATE(last_members, dataset->group_count));
    TRY(ALLOCATE(*groups, count));
    for (size_t i = 0; i < count; i++)
        last_members[dataset->groups[sources[i]]] = i;
    for (size_t i = 0; i < count; i++)
        (*groups)[i] = last_members[dataset->groups[sources[i]]];
    return TC_OK;
}

/* A picture that cannot be opened is named later, when it is read. */
tc_status tc_dataset_has_ct(const tc_dataset *dataset, bool *has_ct) {
    *has_ct = false;
    for (size_t i = 0; i < dataset->files->count && !*has_ct; i++) {
        tc_picture *picture = NULL;
        if (tc_picture_open(dataset->files->paths[i], NULL, &picture) == TC_OUT_OF_MEMORY)
            return TC_OUT_OF_MEMORY;
        *has_ct = picture && tc_picture_describe(picture)->units == TC_UNITS_HOUNSFIELD;
        tc_picture_close(picture);
    }
    return TC_OK;
}

static tc_status gather(const char *folder, const tc_dataset_options *options,
                        tc_dataset *dataset) {
    REQUIRE(options->table ||
                !(options->file_column || options->label_column || options->group_column),
            "a column can be named only with a table of labels");
    REQUIRE(!options->group_column || !options->group_pattern,
            "groups come from a column or from a pattern, not from both");
    if (options->table) {
        TRY(tc_files_list(folder, true, options->listener, &dataset->files));
        TRY(labels_apply(dataset, folder, options));
    } else {
        TRY(tc_files_list_classes(folder, options->listener, &dataset->files));
    }
    if (dataset->files->class_count > TC_MOST_CLASSES)
        return FAIL(TC_TOO_LARGE, "%s: has more than the limit of %d classes", folder,
                    TC_MOST_CLASSES);
    if (classes_check_distinct((const char *const *)dataset->files->class_names,
                               dataset->files->class_count) != TC_OK)
        return FAIL(TC_BAD_DATA, "%s: %s", folder, tc_error_message());
    return options->group_pattern ? groups_match(dataset, folder, options) : TC_OK;
}

tc_status tc_dataset_open(const char *folder, const tc_dataset_options *options,
                          tc_dataset **dataset) {
    TRY(ALLOCATE(*dataset, 1));
    const tc_status status = gather(folder, options ? options : &(tc_dataset_options){0}, *dataset);
    if (status != TC_OK) {
        tc_dataset_destroy(*dataset);
        *dataset = NULL;
    }
    return status;
}

void tc_dataset_destroy(tc_dataset *dataset) {
    if (!dataset)
        return;
    tc_files_destroy(dataset->files);
    memory_free(dataset->groups);
    memory_free(dataset);
}
