/* Cases for separable filtering and resampling, on a square picture. */
#include <string.h>

#include "bench.h"
#include "reference/planes.h"
#include "tercet/filter.h"

enum {
    MOST_SIDE = 8192,
    TAPS = 13,
    SEPARABLE = TC_DOUBLE + 1,
    KINDS
};

static const char *const PREFIXES[KINDS] = {[TC_HALVE_BY_MEAN] = "halve-mean-",
                                            [TC_HALVE_BY_MAX] = "halve-max-",
                                            [TC_DOUBLE] = "double-",
                                            [SEPARABLE] = "separable-"};

typedef struct Job {
    int kind;
    tc_planes planes;
    tc_filter *filter;
    Slice in, out;
} Job;

static Job job_named(const char *name) {
    for (int kind = 0; kind < KINDS; kind++)
        if (strncmp(name, PREFIXES[kind], strlen(PREFIXES[kind])) == 0) {
            const int side = bench_number(name + strlen(PREFIXES[kind]));
            return (Job){.kind = kind, .planes = {side, side, 1}};
        }
    return (Job){0};
}

static bool has_case(const char *name) {
    const int side = job_named(name).planes.width;
    return side > 0 && side <= MOST_SIDE;
}

static tc_status call(void *context) {
    const Job *job = context;
    tc_buffer *out = (tc_buffer *)job->out.buffer;
    return job->kind == SEPARABLE ? tc_filter_apply(job->filter, job->in.buffer, out)
                                  : tc_resample(job->planes, job->kind, job->in.buffer, out);
}

static const double *expect_last_row(Check *check, const Job *job, Field picture,
                                     const double *taps, int side) {
    if (job->kind == SEPARABLE) {
        double *row = check_zeros(check, side);
        for (int x = 0; x < side; x++)
            row[x] = reference_filtered(picture, taps, TAPS, taps, TAPS, x, side - 1);
        return row;
    }
    const Field whole =
        job->kind == TC_DOUBLE
            ? reference_doubled(&check->arena, picture, 1, side, side)
            : reference_halved(&check->arena, picture, job->kind == TC_HALVE_BY_MAX);
    return whole.values + (size_t)(side - 1) * side;
}

static tc_status check_and_time(Bench *bench, Job *job) {
    Check *check = &bench->check;
    const size_t pixels = (size_t)job->planes.width * job->planes.height;
    const Field picture = {check_uniform(check, pixels, 0, 1), job->planes.width,
                           job->planes.height};
    const double *taps = check_uniform(check, TAPS, 0, 1);
    const tc_taps both = {check_floats(check, taps, TAPS), TAPS};
    const int side =
        job->kind == SEPARABLE ? picture.width : tc_resampled(job->planes, job->kind).width;
    const size_t results = (size_t)side * side;
    job->in = check_input(check, picture.values, pixels);
    job->out = check_output(check, results);
    TRY(check->status);
    if (job->kind == SEPARABLE)
        TRY(tc_filter_create(check->device, job->planes, both, both, &job->filter));
    TRY(call(job));
    const double *last_row = expect_last_row(check, job, picture, taps, side);
    TRY(check_expect(check, "the last row", slice_after(job->out, results - side), side,
                     (Expected){last_row, .relative = (job->filter ? 4 * TAPS : 2) * ROUNDING}));
    TRY(bench_dump(bench, "picture", check_floats(check, picture.values, pixels), pixels));
    TRY(bench_dump(bench, "taps", both.values, TAPS));
    TRY(bench_dump(bench, "last_row", check_floats(check, last_row, side), side));
    json_object_set_new(bench->row, "items", json_real((double)pixels));
    json_object_set_new(bench->row, "bytes", json_real((double)(pixels + results) * sizeof(float)));
    return bench_time(bench, "seconds", call, job);
}

static tc_status run(Bench *bench) {
    Job job = job_named(bench->name);
    const tc_status status = check_and_time(bench, &job);
    tc_filter_destroy(job.filter);
    return status;
}

const BenchFamily PLANES_BENCH = {"{separable,halve-mean,halve-max,double}-SIDE",
                                  (const char *const[]){"separable-2048", NULL}, has_case, run};
