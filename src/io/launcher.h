/* What the MPI plugin offers. It is the only code that knows MPI's types, which differ by maker. */
#ifndef TERCET_IO_LAUNCHER_H
#define TERCET_IO_LAUNCHER_H

#include "tercet/cluster.h"

typedef struct MpiPlugin {
    const char *maker;
    tc_status (*join)(tc_cluster *cluster);
    void (*leave)(void);
    void (*abort)(int exit_status);
} MpiPlugin;

#endif
