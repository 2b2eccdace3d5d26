/* Cases that train the skin paper's perceptron by per-image descent, on random images. */
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "core/clock.h"
#include "tercet/sgd.h"

enum {
    PIXELS = 224 * 224 * 3,
    CHECKED_STEPS = 4,
    MOST_IMAGES = 32768
};

static const char LAYERS[] = "dense 256, hardtanh, dense 64, hardtanh, dense 1";
static const float FIRST_RATE = 1e-5F;
static const float RATE = 1e-3F;

typedef struct Job {
    int images, epochs;
    tc_examples examples;
    size_t *order;
    float *scores;
    tc_net *net;
    tc_sgd *sgd;
} Job;

static Job job_named(const char *name) {
    char sizes[64];
    char *rest = sizes;
    snprintf(sizes, sizeof sizes, "%s", name);
    if (strcmp(strsep(&rest, "-"), "sgd") != 0 || !rest)
        return (Job){0};
    const int images = bench_number(strsep(&rest, "x"));
    return (Job){.images = images, .epochs = rest ? bench_number(rest) : 0};
}

static bool has_case(const char *name) {
    const Job job = job_named(name);
    return job.images >= CHECKED_STEPS && job.images <= MOST_IMAGES && job.epochs;
}

/* From the untrained net on the host to the trained one, and once only: it takes seconds. */
static tc_status train(Bench *bench, Job *job, float first_scores[CHECKED_STEPS]) {
    const double start = clock_seconds();
    TRY(tc_sgd_create(bench->check.device, job->net, &job->examples, NULL, &job->sgd));
    for (int epoch = 0; epoch < job->epochs; epoch++) {
        TRY(tc_sgd_steps(job->sgd, job->order, job->images, FIRST_RATE, RATE, job->scores));
        if (epoch == 0)
            memcpy(first_scores, job->scores, CHECKED_STEPS * sizeof *first_scores);
        random_shuffle(&bench->check.random, job->order, job->images);
    }
    TRY(tc_sgd_fetch(job->sgd, job->net));
    json_object_set_new(bench->row, "seconds", json_real(clock_seconds() - start));
    return TC_OK;
}

/* The reference would need a gigabyte here, so conformance has it at smaller sizes. This sees that
 * the weights fetched give, through a runner, the scores that descent holds them to give. */
static tc_status check_weights(Bench *bench, Job *job) {
    const size_t examples[CHECKED_STEPS] = {0, 1, 2, 3};
    float held[CHECKED_STEPS];
    float run[CHECKED_STEPS];
    TRY(tc_sgd_steps(job->sgd, examples, CHECKED_STEPS, 0, 0, held));
    tc_sgd_destroy(job->sgd);
    job->sgd = NULL;
    tc_runner *runner;
    TRY(tc_runner_create(bench->check.device, job->net,
                         &(tc_runner_options){.batch = CHECKED_STEPS}, &runner));
    const tc_status status = tc_runner_score(runner, job->examples.images, CHECKED_STEPS, run);
    tc_runner_destroy(runner);
    TRY(status);
    const double expected[CHECKED_STEPS] = {run[0], run[1], run[2], run[3]};
    return check_compare("scores", held, CHECKED_STEPS, (Expected){expected, .absolute = 1e-3});
}

static tc_status time_job(Bench *bench, Job *job) {
    Check *check = &bench->check;
    float *pixels = ARENA_NEW(&check->arena, float, (size_t)job->images *PIXELS);
    int *labels = ARENA_NEW(&check->arena, int, job->images);
    job->examples = (tc_examples){pixels, labels, job->images};
    job->order = ARENA_NEW(&check->arena, size_t, job->images);
    job->scores = ARENA_NEW(&check->arena, float, job->images);
    for (size_t i = 0; i < (size_t)job->images * PIXELS; i++)
        pixels[i] = random_between(&check->random, -1, 1);
    for (int i = 0; i < job->images; i++) {
        labels[i] = i % 2;
        job->order[i] = i;
    }
    TRY(tc_net_parse((tc_shape){224, 224, 3}, LAYERS, random_word(&check->random), &job->net));
    json_object_update_new(bench->row, json_pack("{sI si si ss s[iii]}", "items",
                                                 (json_int_t)job->images * job->epochs, "images",
                                                 job->images, "epochs", job->epochs, "layers",
                                                 LAYERS, "input", 224, 224, 3));
    TRY(bench_dump(bench, "weights", tc_net_weights(job->net),
                   tc_net_describe(job->net)->weight_count));
    TRY(bench_dump(bench, "images", pixels, (size_t)CHECKED_STEPS * PIXELS));
    float first_scores[CHECKED_STEPS];
    TRY(train(bench, job, first_scores));
    TRY(check_weights(bench, job));
    return bench_dump(bench, "scores", first_scores, CHECKED_STEPS);
}

static tc_status run(Bench *bench) {
    Job job = job_named(bench->name);
    const tc_status status = time_job(bench, &job);
    tc_sgd_destroy(job.sgd);
    tc_net_destroy(job.net);
    return status;
}

const BenchFamily SGD_BENCH = {.form = "sgd-NxE    E epochs of per-image descent over N images "
                                       "(0.6 MB each); the paper's is 2109x50",
                               .defaults = (const char *const[]){NULL},
                               .has_case = has_case,
                               .run = run};
