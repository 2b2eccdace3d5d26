/* The skin paper's transposition across ranks, to set beside `tercet bench transpose-N`.
 *
 * Each rank has a band of an N x N matrix's rows. It transposes each square of its band, sends it
 * to the rank that is to have it, and lays the squares that it gets side by side.
 * Usage: mpirun --bind-to none -n RANKS bench-transpose-ranks [N] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/memory.h"
#include "ops/store.h"
#include "tercet/ops.h"

enum {
    RUNS = 21
};

typedef struct Job {
    int rank, ranks;
    size_t side, band;
    tc_buffer *rows, *squares;
    float *outgoing, *result;
    MPI_Datatype square; /* where one that arrives lies in the result */
} Job;

static float cell(const Job *job, size_t row, size_t column) {
    return (float)((row * job->side + column) % (1 << 24));
}

static tc_status transpose(const Job *job) {
    const size_t square = job->band * job->band;
    for (size_t rank = 0; rank < (size_t)job->ranks; rank++)
        TRY(tc_matrix_transpose((tc_matrix){.buffer = job->rows,
                                            .offset = rank * job->band,
                                            .rows = job->band,
                                            .columns = job->band,
                                            .pitch = job->side},
                                (tc_matrix){.buffer = job->squares,
                                            .offset = rank * square,
                                            .rows = job->band,
                                            .columns = job->band}));
    TRY(slice_read((Slice){job->squares, 0}, job->outgoing, job->ranks * square));
    MPI_Alltoall(job->outgoing, (int)square, MPI_FLOAT, job->result, 1, job->square,
                 MPI_COMM_WORLD);
    return TC_OK;
}

static int by_time(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static tc_status run(Job *job, tc_device *device) {
    const size_t cells = job->band * job->side;
    const size_t top = (size_t)job->rank * job->band;
    TRY(ALLOCATE(job->outgoing, cells));
    TRY(ALLOCATE(job->result, cells));
    TRY(tc_buffer_create(device, cells * sizeof(float), &job->rows));
    TRY(tc_buffer_create(device, cells * sizeof(float), &job->squares));
    for (size_t i = 0; i < cells; i++)
        job->outgoing[i] = cell(job, top + i / job->side, i % job->side);
    TRY(slice_write((Slice){job->rows, 0}, job->outgoing, cells));
    MPI_Datatype strided;
    MPI_Type_vector((int)job->band, (int)job->band, (int)job->side, MPI_FLOAT, &strided);
    MPI_Type_create_resized(strided, 0, (MPI_Aint)(job->band * sizeof(float)), &job->square);
    MPI_Type_commit(&job->square);

    TRY(transpose(job));
    for (size_t i = 0; i < cells; i++)
        if (job->result[i] != cell(job, i % job->side, top + i / job->side))
            return FAIL(TC_BAD_DATA, "cell %zu of rank %d is wrong", i, job->rank);
    double times[RUNS];
    for (int i = 0; i < RUNS; i++) {
        const double start = MPI_Wtime();
        TRY(transpose(job));
        MPI_Barrier(MPI_COMM_WORLD);
        times[i] = MPI_Wtime() - start;
    }
    qsort(times, RUNS, sizeof *times, by_time);
    if (job->rank == 0)
        printf("transpose-%zu across %d ranks of one thread %12.2f us\n", job->side, job->ranks,
               1e6 * times[RUNS / 2]);
    return TC_OK;
}

static tc_status open_and_run(Job *job, long side, tc_device **device) {
    REQUIRE(side > 0 && side <= 1 << 15 && side % job->ranks == 0,
            "the side must be a multiple of the ranks, up to 32768");
    job->side = (size_t)side;
    job->band = job->side / job->ranks;
    TRY(tc_device_open(&(tc_device_options){.id = "simd", .threads = 1}, device));
    return run(job, *device);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    Job job = {0};
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
    tc_device *device = NULL;
    if (open_and_run(&job, argc > 1 ? strtol(argv[1], NULL, 10) : 4096, &device) != TC_OK) {
        fprintf(stderr, "bench-transpose-ranks: %s\n", tc_error_message());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    tc_buffer_destroy(job.rows);
    tc_buffer_destroy(job.squares);
    memory_free(job.outgoing);
    memory_free(job.result);
    tc_device_close(device);
    return MPI_Finalize();
}
