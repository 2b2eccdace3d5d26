/* A (PARENTS + brood) evolution strategy, for one member of a finder. Each child has one new
 * detector, which alone is counted.
 *
 * In a cluster every rank breeds the same children and judges some of them. The features of the few
 * that survive are broadcast. */
#ifndef TERCET_DETECT_POPULATION_H
#define TERCET_DETECT_POPULATION_H

#include "detect/crew.h"
#include "detect/jury.h"

typedef struct Population {
    Member member;
    Crew *crew;
    uint64_t seed;
    int set_size, slot_count;
    Jury jury;
    tc_detector *detectors; /* by slot */
    bool *is_taken;         /* by slot */
    int *sets;              /* [PARENTS + brood][set_size] slots, the parents first */
    int *fresh_slots;       /* by child */
    tc_detector *fresh;     /* by child */
    float *feature;         /* on its way between ranks */
} Population;

/* The crew's children are the syllabus's brood. Release the population whether or not this
 * succeeds. */
tc_status population_start(Population *population, Member member, tc_device *device,
                           const Syllabus *syllabus, Crew *crew);
void population_release(Population *population);

/* Breeds, judges and selects one generation, and brings the member up to date. */
tc_status population_advance(Population *population);

#endif
