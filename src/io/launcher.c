#include "io/launcher.h"

#include <limits.h>
#include <stdlib.h>

#include "core/library.h"
#include "core/memory.h"
#include "io/plugin.h"

static const MpiPlugin *mpi;
static tc_cluster world;

int tc_cluster_launched(void) {
    /* Open MPI; MPICH, Intel MPI and Slurm's PMI-2; MVAPICH; srun with any other. */
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE",
                                        "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *text = getenv(names[i]);
        const long size = text ? strtol(text, NULL, 10) : 0;
        if (size > 0 && size <= INT_MAX)
            return (int)size;
    }
    return 1;
}

tc_status tc_cluster_join(const tc_cluster **cluster) {
    *cluster = NULL;
    const int launched = tc_cluster_launched();
    if (launched == 1)
        return TC_OK;
    REQUIRE(!mpi, "a process can join a cluster only once");
    if (!library_can_load())
        return FAIL(TC_UNAVAILABLE,
                    "MPI needs a plugin, which a program linked with -static cannot load");
    mpi = plugin_load("mpi", "tc_mpi_plugin");
    if (!mpi)
        return FAIL(TC_UNAVAILABLE,
                    "this is one of %d launched processes, but the MPI plugin is absent; install "
                    "libopenmpi-dev and build again (%s)",
                    launched, tc_error_message());
    if (mpi->join(&world) != TC_OK)
        return FAIL(TC_UNAVAILABLE, "%s could not start", mpi->maker);
    if (world.size != launched)
        return FAIL(TC_UNAVAILABLE,
                    "%d processes were launched, but %s finds %d; use its own mpirun, or build "
                    "Tercet with the launcher's MPI",
                    launched, mpi->maker, world.size);
    *cluster = &world;
    return TC_OK;
}

void tc_cluster_leave(const tc_cluster *cluster) {
    if (cluster == &world)
        mpi->leave();
}

void tc_cluster_abort(const tc_cluster *cluster, int exit_status) {
    if (cluster == &world)
        mpi->abort(exit_status);
}
