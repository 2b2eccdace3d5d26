/* A verb that runs as several ranks under a launcher such as mpirun. */
#ifndef TERCET_APPS_RANKS_H
#define TERCET_APPS_RANKS_H

#include <stdbool.h>

#include "common/command.h"
#include "tercet/cluster.h"

/* As command_main. A rank whose `train` has wrong options joins the others only to end them, since
 * MPICH's launcher would leave them waiting for it. */
int ranks_main(const Program *program, int argc, char **argv);

/* Joins the other ranks, if there are any, and runs the verb. Ranks that share a machine share its
 * cores, unless --threads is given. A rank that fails says why, and ends them all. */
tc_status ranks_run(tc_status (*run)(const char *const *operands, size_t count),
                    const char *const *operands, size_t count);

/* Passes on the status of the work that the ranks share. If they finished or stopped together, none
 * waits for another any more, and a later failure of one lets the others save their results. */
tc_status ranks_settle(tc_status status);

/* NULL for a process that is alone. */
const tc_cluster *ranks_cluster(void);

/* Only this rank writes files and results. */
bool ranks_is_first(void);

/* For notices that every rank would give alike: only the first passes them on. */
tc_listener ranks_listener(void);

/* For a verb that cannot share its work: fails under a launcher, instead of doing it N times. */
tc_status ranks_refuse(const char *what);

#endif
