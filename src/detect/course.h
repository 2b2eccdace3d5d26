/* What sets of detectors are judged on: varied copies of the patches, dealt to folds so that no
 * group is divided, and sorted by class and then by fold. */
#ifndef TERCET_DETECT_COURSE_H
#define TERCET_DETECT_COURSE_H

#include "core/random.h"
#include "core/status.h"
#include "tercet/detect.h"

enum {
    FOLDS = 3,
    NO_FOLD = FOLDS /* holds out nothing */
};

/* Row numbers, as the vote kernel takes them. */
typedef struct Bounds {
    int start, held_start, held_end, end;
} Bounds;

typedef struct Course {
    int rows, classes;
    Bounds bounds[(FOLDS + 1) * TC_MOST_FINDER_CLASSES]; /* [fold][class], without gaps */
} Course;

/* What one set's course is made from. */
typedef struct Syllabus {
    const tc_finder_info *info;
    const tc_patch_set *set;
    int copies;
    bool is_plain, is_levelled;
    uint64_t seed;
    tc_listener listener;
} Syllabus;

/* The caller frees the rows' pixels. */
tc_status course_plan(const Syllabus *syllabus, Course *course, uint8_t **pixels);

/* Draws rows that the fold does not hold out, from each class in turn. */
void course_sample(const Course *course, int fold, Random *random, int count, int *rows);

#endif
