/* Cases for segmentation: an LDNN's training step, and whole predictions. */
#include <string.h>

#include "bench.h"
#include "core/memory.h"
#include "harness/lessons.h"
#include "segment/fit.h"

enum {
    STEPS_A_CALL = 10, /* training records several steps together too */
    MOST_SIDE = 8192,
    MOST_BATCH = 16384,
    CHECKED_SIDE = 40
};

typedef enum Kind {
    EXACT,
    SHARDS,
    GLOBAL_SHARDS,
    SEQUENTIAL,
    ACCURATE,
    FAST,
    PAPER,
    KINDS
} Kind;

static const char *const PREFIXES[KINDS] = {
    "ldnn-batch-",       "ldnn-shards-",  "ldnn-global-",  "ldnn-sequential-",
    "segment-accurate-", "segment-fast-", "segment-paper-"};

typedef struct Job {
    Kind kind;
    int size;
    Sequence *sequence;
    Rehearsal rehearsal;
    tc_segmenter *segmenter;
    tc_segment_runner *runner;
    tc_image image;
    float *probabilities;
} Job;

static Job job_named(const char *name) {
    for (Kind kind = 0; kind < KINDS; kind++)
        if (strncmp(name, PREFIXES[kind], strlen(PREFIXES[kind])) == 0)
            return (Job){.kind = kind, .size = bench_number(name + strlen(PREFIXES[kind]))};
    return (Job){0};
}

static bool has_case(const char *name) {
    const Job job = job_named(name);
    return job.size > 0 && job.size <= (job.kind <= SEQUENTIAL ? MOST_BATCH : MOST_SIDE);
}

static tc_status call(void *context) {
    const Job *job = context;
    if (job->kind > SEQUENTIAL)
        return tc_segment_whole(job->runner, &job->image, NULL, job->probabilities);
    if (job->kind < SEQUENTIAL)
        return sequence_run(job->sequence);
    const Rehearsal *own = &job->rehearsal;
    const LdnnLesson *lesson = &own->trainer.lesson;
    for (int i = 0; i < job->size; i++)
        reference_ldnn_gradient(&own->reference, lesson->loss,
                                own->batch + (size_t)i * (lesson->net.inputs + 1), 0, i,
                                own->gradient);
    return TC_OK;
}

static void set_number(Bench *bench, const char *key, double value) {
    json_object_set_new(bench->row, key, json_real(value));
}

static tc_status dump(Bench *bench, const char *part, const double *values, size_t count) {
    return bench_dump(bench, part, check_floats(&bench->check, values, count), count);
}

static tc_status make_segmenter(Job *job, tc_segment_preset preset) {
    tc_segment_recipe recipe = tc_segment_recipe_of(preset);
    recipe.uses_shards = job->kind == SHARDS || job->kind == GLOBAL_SHARDS;
    return tc_segmenter_create(&recipe, &(tc_legend){.count = 2}, 1, &job->segmenter);
}

/* The paper's first classifier, trained as the paper's preset trains it. */
static tc_status time_step(Bench *bench, Job *job) {
    Check *check = &bench->check;
    TRY(make_segmenter(job, TC_PRESET_PAPER));
    LdnnLesson lesson = fit_lesson(check->device, job->segmenter, job->segmenter->classifiers);
    lesson.batch = job->size;
    lesson.shard_rate /= 10; /* at the preset's, a long shard of noise amplifies its roundings */
    lesson.shuns_local_memory = job->kind == GLOBAL_SHARDS;
    Rehearsal *rehearsal = &job->rehearsal;
    TRY(lesson_rehearse(check, &lesson, 1e-7F, rehearsal));
    const size_t weights = classifier_weight_count(job->segmenter->classifiers);
    TRY(dump(bench, "samples", rehearsal->batch, (size_t)job->size * (lesson.net.inputs + 1)));
    TRY(dump(bench, "weights", rehearsal->reference.weights, weights));
    TRY(dump(bench, "gradient", rehearsal->gradient, weights));

    job->sequence = &check->sequence;
    const int steps = job->kind == SEQUENTIAL ? 1 : STEPS_A_CALL;
    for (int i = 0; i < steps; i++)
        ldnn_add_step(job->sequence, &rehearsal->trainer, rehearsal->step);
    set_number(bench, "items", job->size);
    set_number(bench, "flop", 4. * (double)weights * job->size);
    const tc_status status = bench_time(bench, "seconds", call, job);
    set_number(bench, "seconds", json_real_value(json_object_get(bench->row, "seconds")) / steps);
    sequence_clear(job->sequence);
    return status;
}

/* The conformance suite holds a whole cascade to the reference. Here the device is held to the
 * processor's plainest level, on a corner of the picture. */
static tc_status check_prediction(Check *check, const Job *job) {
    tc_image corner = job->image;
    corner.width = corner.height = smaller(job->size, CHECKED_SIDE);
    const size_t pixels = (size_t)corner.width * corner.height;
    tc_device *device;
    tc_segment_runner *runner;
    TRY(tc_device_open(&(tc_device_options){.id = "simd:portable", .threads = 1}, &device));
    tc_status status = tc_segment_runner_create(device, job->segmenter, &runner);
    if (status == TC_OK)
        status = tc_segment_whole(runner, &corner, NULL, job->probabilities);
    tc_segment_runner_destroy(runner);
    tc_device_close(device);
    TRY(status);
    double *expected = check_zeros(check, pixels);
    for (size_t i = 0; i < pixels; i++)
        expected[i] = job->probabilities[i];
    TRY(tc_segment_whole(job->runner, &corner, NULL, job->probabilities));
    return check_compare("probabilities", job->probabilities, pixels,
                         (Expected){expected, .absolute = 1e-4});
}

/* From the host's pixels to the host's probabilities, with random weights. */
static tc_status time_prediction(Bench *bench, Job *job) {
    Check *check = &bench->check;
    const size_t pixels = (size_t)job->size * job->size;
    TRY(make_segmenter(job, (tc_segment_preset)(job->kind - ACCURATE)));
    tc_segmenter_info *info = &job->segmenter->info;
    for (; info->fitted < info->classifiers; info->fitted++) {
        const Classifier *classifier = &job->segmenter->classifiers[info->fitted];
        const size_t count = classifier_weight_count(classifier);
        memcpy(classifier->weights,
               check_floats(check, lesson_weights(check, classifier->net), count),
               count * sizeof(float));
    }
    job->image =
        (tc_image){job->size, job->size, 1,
                   .values = check_floats(check, check_uniform(check, pixels, 0, 1), pixels)};
    job->probabilities = ARENA_NEW(&check->arena, float, pixels);
    TRY(tc_segment_runner_create(check->device, job->segmenter, &job->runner));
    TRY(check_prediction(check, job));
    set_number(bench, "items", (double)pixels);
    set_number(bench, "flop", 2 * info->work * (double)pixels);
    return bench_time(bench, "seconds", call, job);
}

static tc_status run(Bench *bench) {
    Job job = job_named(bench->name);
    const tc_status status =
        job.kind <= SEQUENTIAL ? time_step(bench, &job) : time_prediction(bench, &job);
    tc_segment_runner_destroy(job.runner);
    tc_segmenter_destroy(job.segmenter);
    store_release(&job.rehearsal.store);
    return status;
}

const BenchFamily SEGMENT_BENCH = {
    "ldnn-{batch,shards,global,sequential}-SAMPLES, segment-{accurate,fast,paper}-SIDE",
    (const char *const[]){"ldnn-batch-2048", "segment-accurate-512", NULL}, has_case, run};
