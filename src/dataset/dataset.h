#ifndef TERCET_DATASET_DATASET_H
#define TERCET_DATASET_DATASET_H

#include <jansson.h>

#include "core/status.h"
#include "tercet/dataset.h"

/* The part of a listed path that lies below the folder. */
const char *dataset_path_below(const char *folder, const char *path);

/* Gives the group of that name a number, which is the next one unless `numbers` has it already. */
tc_status dataset_number_group(tc_dataset *dataset, json_t *numbers, const char *name,
                               size_t length, size_t *group);

/* Writes the index among a model's classes of each of the dataset's classes. */
tc_status dataset_match_classes(const tc_dataset *dataset, const char *const *classes, int count,
                                int indices[TC_MOST_CLASSES]);

/* The groups, if there are any, of the files at `sources`. They are numbered afresh, since some may
 * have lost all their pictures. */
tc_status dataset_copy_groups(const tc_dataset *dataset, const size_t *sources, size_t count,
                              size_t **groups);

/* Gives the listed files their classes, and groups if asked, and drops those without a label. */
tc_status labels_apply(tc_dataset *dataset, const char *folder, const tc_dataset_options *options);

tc_status groups_match(tc_dataset *dataset, const char *folder, const tc_dataset_options *options);

#endif
