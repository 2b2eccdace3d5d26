/* The ranks that share each brood. Every one judges a run of the children, as long as its measured
 * speed warrants, and one reduction tells them all the results. */
#ifndef TERCET_DETECT_CREW_H
#define TERCET_DETECT_CREW_H

#include <stdbool.h>

#include "cluster/cluster.h"

typedef struct Crew {
    const tc_cluster *cluster;
    int children;
    int *shares;   /* by rank: how many children it judges */
    int *proposal; /* of other shares */
    double *paces; /* by rank: seconds a child */
    double *news;  /* each child's fitness, each rank's seconds, and the votes to stop */
    int meetings;
    bool wants_to_stop, is_stopped;
} Crew;

/* Release the crew whether or not this succeeds. */
tc_status crew_start(Crew *crew, const tc_cluster *cluster, int children);
void crew_release(Crew *crew);

/* Divides the next brood, and gives this rank's part of it. */
void crew_divide(Crew *crew, int *first, int *count);
int crew_judge_of(const Crew *crew, int child);

/* Once this rank has put its children's fitness in `news`, fills in all the others'. */
tc_status crew_meet(Crew *crew, double seconds);

/* Other ranks hear of it at the next meeting, and only then is the crew stopped. */
void crew_ask_to_stop(Crew *crew);

#endif
