/* The collective calls on MPI. Its default for an error stands: it names it and ends the job. */
#include <mpi.h>
#include <stdint.h>

#include "io/launcher.h"

enum {
    MOST_IN_MESSAGE = 1 << 27 /* MPI counts in ints */
};

static tc_status status_of(int code) {
    return code == MPI_SUCCESS ? TC_OK : TC_DEVICE_FAILED;
}

static int next_count(size_t left) {
    return left < MOST_IN_MESSAGE ? (int)left : MOST_IN_MESSAGE;
}

static tc_status reduce(void *context, void *values, size_t count, tc_reduction reduction) {
    (void)context;
    const struct {
        MPI_Datatype type;
        MPI_Op operation;
        size_t size;
    } ways[] = {[TC_SUM_FLOATS] = {MPI_FLOAT, MPI_SUM, sizeof(float)},
                [TC_SUM_DOUBLES] = {MPI_DOUBLE, MPI_SUM, sizeof(double)},
                [TC_LEAST_INT64S] = {MPI_INT64_T, MPI_MIN, sizeof(int64_t)}};
    int code = MPI_SUCCESS;
    for (size_t done = 0; done < count && code == MPI_SUCCESS; done += MOST_IN_MESSAGE)
        code = MPI_Allreduce(MPI_IN_PLACE, (char *)values + done * ways[reduction].size,
                             next_count(count - done), ways[reduction].type,
                             ways[reduction].operation, MPI_COMM_WORLD);
    return status_of(code);
}

static tc_status broadcast(void *context, void *bytes, size_t size, int root) {
    (void)context;
    int code = MPI_SUCCESS;
    for (size_t done = 0; done < size && code == MPI_SUCCESS; done += MOST_IN_MESSAGE)
        code = MPI_Bcast((char *)bytes + done, next_count(size - done), MPI_BYTE, root,
                         MPI_COMM_WORLD);
    return status_of(code);
}

static tc_status join(tc_cluster *cluster) {
    int threading;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading) != MPI_SUCCESS)
        return TC_UNAVAILABLE;
    *cluster = (tc_cluster){.reduce = reduce, .broadcast = broadcast};
    MPI_Comm_rank(MPI_COMM_WORLD, &cluster->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &cluster->size);
    MPI_Comm here;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &here);
    MPI_Comm_size(here, &cluster->ranks_here);
    return status_of(MPI_Comm_free(&here));
}

static void leave(void) {
    MPI_Finalize();
}

static void abort_job(int exit_status) {
    MPI_Abort(MPI_COMM_WORLD, exit_status);
}

#if defined(OPEN_MPI)
#define MAKER "Open MPI"
#elif defined(MPICH)
#define MAKER "MPICH"
#else
#define MAKER "MPI"
#endif

__attribute__((visibility("default")))
const MpiPlugin tc_mpi_plugin = {MAKER, join, leave, abort_job};
