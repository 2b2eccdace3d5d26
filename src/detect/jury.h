/* Judges sets of detectors, on the device. Each detector is counted once, and its feature kept in a
 * slot of the pool. A set is a list of slots. For each fold it gets a map, trained and labelled
 * without that fold's rows and scored on them. */
#ifndef TERCET_DETECT_JURY_H
#define TERCET_DETECT_JURY_H

#include "detect/counter.h"
#include "detect/course.h"
#include "detect/finder.h"

/* The launches that train and score the maps of so many sets, and what they work in. */
typedef struct Hearing {
    Store store;
    Sequence sequence;
    int sets;
    Slice slots, codebooks, shares, scores;
} Hearing;

typedef struct Jury {
    tc_finder_design design;
    uint64_t seed;
    int most_sets, sets_at_once;
    Course course;
    uint8_t *pixels; /* of the rows, unless the device holds them all */
    Counter counter;
    Store store;
    Pool pool;
    Slice fresh_slots, moments, bounds, closeness;
    Hearing hearing;
} Jury;

/* Release the jury whether or not this succeeds. */
tc_status jury_start(Jury *jury, tc_device *device, const Syllabus *syllabus, int most_sets,
                     int slots);
void jury_release(Jury *jury);

/* Counts at most a brood or a set of detectors into these slots, without waiting. */
tc_status jury_count(Jury *jury, const tc_detector *detectors, const int *slots, int count);

/* A set's fitness does not depend on which others are judged with it. */
tc_status jury_judge(Jury *jury, const int *slots, int sets, double *fitness);

/* Gives the member a map for its best set, from all the rows. This overwrites the first slots. */
tc_status jury_make_map(Jury *jury, const Member *member);

#endif
