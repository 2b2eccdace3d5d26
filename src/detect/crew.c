#include "detect/crew.h"

#include <string.h>

#include "core/memory.h"

static const double pace_memory = 0.8;    /* how much of a rank's pace outlasts a generation */
static const double idle_optimism = 0.98; /* so that a rank with no share is tried again */
/* New shares make each rank plan its launches anew, so they must promise to save this much. */
static const double least_saving = 0.02;

static size_t news_length(const Crew *crew) {
    return (size_t)crew->children + cluster_size(crew->cluster) + 1;
}

/* Gives each child to the rank that would be done with it first. */
static void share_by_pace(const Crew *crew, int *shares) {
    const int ranks = cluster_size(crew->cluster);
    memset(shares, 0, ranks * sizeof *shares);
    for (int child = 0; child < crew->children; child++) {
        int first = 0;
        for (int rank = 1; rank < ranks; rank++)
            if ((shares[rank] + 1) * crew->paces[rank] < (shares[first] + 1) * crew->paces[first])
                first = rank;
        shares[first]++;
    }
}

tc_status crew_start(Crew *crew, const tc_cluster *cluster, int children) {
    const int ranks = cluster_size(cluster);
    *crew = (Crew){.cluster = cluster, .children = children};
    TRY(ALLOCATE(crew->shares, ranks));
    TRY(ALLOCATE(crew->proposal, ranks));
    TRY(ALLOCATE(crew->paces, ranks));
    TRY(ALLOCATE(crew->news, news_length(crew)));
    for (int rank = 0; rank < ranks; rank++)
        crew->paces[rank] = 1;
    share_by_pace(crew, crew->shares);
    return TC_OK;
}

void crew_release(Crew *crew) {
    memory_free(crew->shares);
    memory_free(crew->proposal);
    memory_free(crew->paces);
    memory_free(crew->news);
}

static double seconds_for(const Crew *crew, const int *shares) {
    double seconds = 0;
    for (int rank = 0; rank < cluster_size(crew->cluster); rank++)
        if (shares[rank] * crew->paces[rank] > seconds) /* fmax crashes GCC 12 for AArch64 */
            seconds = shares[rank] * crew->paces[rank];
    return seconds;
}

void crew_divide(Crew *crew, int *first, int *count) {
    share_by_pace(crew, crew->proposal);
    if (seconds_for(crew, crew->proposal) < (1 - least_saving) * seconds_for(crew, crew->shares))
        memcpy(crew->shares, crew->proposal, cluster_size(crew->cluster) * sizeof *crew->shares);
    *first = 0;
    for (int rank = 0; rank < cluster_rank(crew->cluster); rank++)
        *first += crew->shares[rank];
    *count = crew->shares[cluster_rank(crew->cluster)];
    memset(crew->news, 0, news_length(crew) * sizeof *crew->news);
}

int crew_judge_of(const Crew *crew, int child) {
    int rank = 0;
    for (int end = crew->shares[0]; end <= child; end += crew->shares[rank])
        rank++;
    return rank;
}

/* The first generation builds kernels, so the second is the first that tells a rank's pace. */
static void learn_paces(Crew *crew, const double *seconds) {
    const double memory = crew->meetings == 1 ? 0 : pace_memory;
    for (int rank = 0; crew->meetings > 0 && rank < cluster_size(crew->cluster); rank++) {
        double *pace = &crew->paces[rank];
        const int share = crew->shares[rank];
        *pace =
            share ? memory * *pace + (1 - memory) * seconds[rank] / share : idle_optimism * *pace;
    }
    crew->meetings++;
}

tc_status crew_meet(Crew *crew, double seconds) {
    double *votes_to_stop = &crew->news[news_length(crew) - 1];
    crew->news[crew->children + cluster_rank(crew->cluster)] = seconds;
    *votes_to_stop = crew->wants_to_stop;
    TRY(cluster_reduce(crew->cluster, crew->news, news_length(crew), TC_SUM_DOUBLES));
    learn_paces(crew, crew->news + crew->children);
    crew->is_stopped = *votes_to_stop > 0;
    return TC_OK;
}

void crew_ask_to_stop(Crew *crew) {
    crew->wants_to_stop = true;
    crew->is_stopped |= cluster_size(crew->cluster) == 1;
}
