/* Cases that multiply or transpose random matrices, through the public calls. */
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "ops/pointwise.h"
#include "reference/matrix.h"
#include "tercet/ops.h"

enum {
    CHECKED_ROWS = 3,
    MOST_FLOATS = 1 << 28
};

typedef struct Job {
    enum {
        MULTIPLY,
        MULTIPLY_TRANSPOSED,
        SEQUENTIAL,
        TRANSPOSE,
        COPY
    } kind;
    size_t rows, depth, columns;
    double *a, *b, *c;
    tc_matrix on_device[3];
    Sequence *copying;
} Job;

static const char *const PREFIXES[] = {"gemm-", "gemmt-", "sequential-", "transpose-", "copy-"};

/* The sizes are N, or MxKxN. */
static Job job_named(const char *name) {
    for (int kind = MULTIPLY; kind <= COPY; kind++) {
        char sizes[64];
        if (strncmp(name, PREFIXES[kind], strlen(PREFIXES[kind])) != 0)
            continue;
        snprintf(sizes, sizeof sizes, "%s", name + strlen(PREFIXES[kind]));
        char *rest = sizes;
        Job job = {.kind = kind};
        job.rows = job.depth = job.columns = bench_number(strsep(&rest, "x"));
        if (rest && kind < TRANSPOSE) {
            job.depth = bench_number(strsep(&rest, "x"));
            job.columns = rest ? bench_number(strsep(&rest, "x")) : 0;
        }
        return rest ? (Job){0} : job;
    }
    return (Job){0};
}

static bool has_case(const char *name) {
    const Job job = job_named(name);
    return job.rows && job.depth && job.columns;
}

static Strided b_of(const Job *job) {
    return job->kind == MULTIPLY_TRANSPOSED ? (Strided){job->b, 1, job->depth}
                                            : (Strided){job->b, job->columns, 1};
}

static tc_status call(void *context) {
    const Job *job = context;
    const tc_matrix *matrix = job->on_device;
    switch (job->kind) {
    case SEQUENTIAL:
        reference_multiply(job->rows, job->columns, job->depth, (Strided){job->a, job->depth, 1},
                           b_of(job), (Strided){job->c, job->columns, 1});
        return TC_OK;
    case TRANSPOSE:
        return tc_matrix_transpose(matrix[0], matrix[2]);
    case COPY:
        return sequence_run(job->copying);
    default:
        return tc_matrix_multiply(1, matrix[0], matrix[1], 0, matrix[2]);
    }
}

static tc_status check_row(Check *check, const Job *job, const float *found, size_t row) {
    double *expected = check_zeros(check, job->columns);
    for (size_t column = 0; job->kind >= TRANSPOSE && column < job->columns; column++)
        expected[column] =
            job->a[job->kind == COPY ? row * job->columns + column : column * job->rows + row];
    if (job->kind < TRANSPOSE)
        reference_multiply(1, job->columns, job->depth, (Strided){job->a + row * job->depth, 0, 1},
                           b_of(job), (Strided){expected, 0, 1});
    /* Terms are at most 1, and their roundings add up as a random walk. */
    const double bound = job->kind < TRANSPOSE ? 16 * (double)job->depth * ROUNDING : 0;
    return check_compare("a row", found + row * job->columns, job->columns,
                         (Expected){expected, .absolute = bound});
}

static tc_status prepare_device(Bench *bench, Job *job) {
    Check *check = &bench->check;
    const size_t a_count = job->rows * job->depth;
    const size_t b_count = job->depth * job->columns;
    const size_t c_count = job->rows * job->columns;
    const bool turns = job->kind == MULTIPLY_TRANSPOSED;
    const Slice a = check_input(check, job->a, a_count);
    const Slice b = check_input(check, job->b, b_count);
    const Slice c = check_output(check, c_count);
    TRY(check->status);
    job->on_device[0] = (tc_matrix){(tc_buffer *)a.buffer, job->rows, job->depth, 0, 0, false};
    job->on_device[1] = (tc_matrix){(tc_buffer *)b.buffer,
                                    turns ? job->columns : job->depth,
                                    turns ? job->depth : job->columns,
                                    0,
                                    0,
                                    turns};
    job->on_device[2] = (tc_matrix){(tc_buffer *)c.buffer, job->rows, job->columns, 0, 0, false};
    if (job->kind == COPY) {
        const int piece = job->columns % 128 ? (int)job->columns : 128;
        const tc_shape shape = {(int)job->rows, (int)job->columns / piece, piece};
        pointwise_add(job->copying, (Pointwise){.formula = POINTWISE_COPY}, 1,
                      (Maps){a, map_plain(shape), shape}, (Maps){c, map_plain(shape), shape});
    }

    float *found;
    TRY(call(job));
    TRY(check_read(check, c, c_count, &found));
    for (size_t i = 0; i < CHECKED_ROWS; i++)
        TRY(check_row(check, job, found, i * (job->rows - 1) / (CHECKED_ROWS - 1)));
    TRY(bench_dump(bench, "a", check_floats(check, job->a, a_count), a_count));
    TRY(bench_dump(bench, "b", check_floats(check, job->b, b_count), b_count));
    return bench_dump(bench, "c", found, c_count);
}

static tc_status run(Bench *bench) {
    Check *check = &bench->check;
    Job job = job_named(bench->name);
    const double rows = (double)job.rows;
    const double depth = (double)job.depth;
    const double columns = (double)job.columns;
    if (rows * depth + depth * columns + rows * columns > MOST_FLOATS)
        return FAIL(TC_TOO_LARGE, "a case has at most a gigabyte of matrices");
    job.a = check_uniform(check, job.rows * job.depth, -1, 1);
    job.b = check_uniform(check, job.depth * job.columns, -1, 1);
    job.c = check_zeros(check, job.rows * job.columns);
    json_object_update_new(bench->row,
                           json_pack("{si s[fff] sf}", "items", 1, "sizes", rows, depth, columns,
                                     job.kind < TRANSPOSE ? "flop" : "bytes",
                                     rows * columns * (job.kind < TRANSPOSE ? 2 * depth : 8)));
    if (job.kind == SEQUENTIAL)
        json_object_update_new(bench->row,
                               json_pack("{ss si}", "device", "reference", "threads", 1));
    Sequence copying = {.device = check->device};
    job.copying = &copying;
    tc_status status = job.kind == SEQUENTIAL ? TC_OK : prepare_device(bench, &job);
    if (status == TC_OK)
        status = bench_time(bench, "seconds", call, &job);
    sequence_clear(&copying);
    return status;
}

const BenchFamily MATRIX_BENCH = {
    .form =
        "gemm-SIZE  a matrix product, where SIZE is N or MxKxN; gemmt-SIZE has B transposed, and\n"
        "           sequential-SIZE is the reference. transpose-N, and copy-N to set beside it",
    .defaults = (const char *const[]){"gemm-1024", "transpose-4096", "copy-4096", NULL},
    .has_case = has_case,
    .run = run};
