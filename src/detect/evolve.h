/* A (PARENTS + brood) evolution strategy. Each child has one new detector, which alone is counted.
 *
 * In a cluster every rank breeds the same children and judges a run of them. One reduction tells
 * all the fitnesses, and the features of the few children that survive are broadcast. */
#ifndef TERCET_DETECT_EVOLVE_H
#define TERCET_DETECT_EVOLVE_H

#include "detect/finder.h"
#include "detect/jury.h"

typedef struct Population {
    tc_finder *finder;
    tc_evolution settings; /* with no defaults left */
    Jury jury;
    int slot_count;
    tc_detector *detectors; /* by slot */
    bool *is_taken;         /* by slot */
    int *sets;              /* [PARENTS + brood][detectors] slots, the parents first */
    int *fresh_slots;       /* by child */
    tc_detector *fresh;     /* by child */
    int *shares;            /* by rank: how many children it judges */
    double *paces;          /* by rank: seconds a child */
    double *news;           /* each child's fitness, each rank's seconds, and votes to stop */
    float *feature;         /* on its way between ranks */
    int generations_here;   /* since this process started on them */
    bool wants_to_stop, is_stopped;
} Population;

/* Release the population whether or not this succeeds. */
tc_status population_start(Population *population, tc_finder *finder, tc_device *device,
                           const tc_patch_set *set, const tc_evolution *evolution);
void population_release(Population *population);

/* Breeds, judges and selects one generation, and brings the finder up to date. */
tc_status population_advance(Population *population);

/* Gives each of `children` to the rank that would be done with it first. */
void share_by_pace(const double *paces, int ranks, int children, int *shares);

#endif
