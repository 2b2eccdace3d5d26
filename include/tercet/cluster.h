/* Training across processes. The library needs two collective calls, in a table: tc_cluster_join
 * fills it from MPI, and a program may fill it from anything else.
 *
 * Every rank makes the same calls of the library in the same order. Wherever a cluster is asked
 * for, NULL means this process alone. A rank whose call fails must end the whole job, as
 * tc_cluster_abort does, since the others may be waiting for it. docs/clusters.md has more. */
#ifndef TERCET_CLUSTER_H
#define TERCET_CLUSTER_H

#include <stddef.h>

#include "tercet/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tc_reduction {
    TC_SUM_FLOATS,
    TC_SUM_DOUBLES,
    TC_LEAST_INT64S
} tc_reduction;

typedef struct tc_cluster {
    int rank, size;
    int ranks_here; /* that share this machine, this one included */
    /* Combines the ranks' values, element by element, and leaves the same bits on every rank. */
    tc_status (*reduce)(void *context, void *values, size_t count, tc_reduction reduction);
    /* Gives every rank the bytes that `root` has. */
    tc_status (*broadcast)(void *context, void *bytes, size_t size, int root);
    void *context;
} tc_cluster;

typedef struct tc_names {
    const char **names;
    int count;
} tc_names;

/* Gives every rank all the ranks' UTF-8 names, once each and in natural order. */
tc_status tc_cluster_unite_names(const tc_cluster *cluster, const char *const *names, int count,
                                 tc_names *all);
void tc_names_clear(tc_names *names);

/* ---- MPI. This is part of the library tercet-io ---- */

/* How many processes a launcher such as mpirun or srun started with this one; 1 without any. */
int tc_cluster_launched(void);

/* Loads the MPI plugin and joins the others, once in a process. A process that is alone gets NULL
 * and loads nothing. TC_UNAVAILABLE if the plugin is absent, or is for another MPI than the
 * launcher. */
tc_status tc_cluster_join(const tc_cluster **cluster);

/* Waits for all ranks to leave. */
void tc_cluster_leave(const tc_cluster *cluster);

/* Ends every rank's process, with this exit status. */
void tc_cluster_abort(const tc_cluster *cluster, int exit_status);

#ifdef __cplusplus
}
#endif
#endif
