/* Cases that score with a net, or take steps of training, on random images. */
#include <string.h>

#include "bench.h"
#include "core/memory.h"
#include "harness/volumes.h"
#include "reference/net.h"

typedef struct Model {
    const char *name;
    tc_shape input;
    const char *layers;
} Model;

static const Model MODELS[] = {
    {"xray",
     {64, 64, 1},
     "conv 32, relu, maxpool 2, conv 32, relu, maxpool 2, conv 32, relu, maxpool 2, dense 128, "
     "relu, dense 1"},
    {"colour",
     {96, 96, 3},
     "conv 24, relu, maxpool 2, conv 48, relu, maxpool 2, conv 64, relu, maxpool 2, dense 128, "
     "relu, dense 3"},
    {"padded",
     {75, 100, 1},
     "conv 16 pad=1, relu, maxpool 2, conv 32 pad=1, relu, maxpool 2, conv 64 pad=1, relu, maxpool "
     "2, "
     "conv 64 pad=1, relu, maxpool 2, dense 128, relu, dense 1"},
    {"mlp", {224, 224, 3}, "dense 256, hardtanh, dense 64, hardtanh, dense 1"}};

typedef struct Way {
    const char *name;
    tc_method method;
    enum {
        FP32,
        FP16,
        INT8,
        TRAINING
    } work;
} Way;

static const Way WAYS[] = {
    {"infer", TC_METHOD_BEST, FP32},         {"direct", TC_METHOD_DIRECT, FP32},
    {"winograd", TC_METHOD_WINOGRAD, FP32},  {"fused", TC_METHOD_FUSED, FP32},
    {"lines", TC_METHOD_LINES, FP32},        {"fp16", TC_METHOD_BEST, FP16},
    {"int8-direct", TC_METHOD_DIRECT, INT8}, {"int8-winograd", TC_METHOD_WINOGRAD, INT8},
    {"int8-lines", TC_METHOD_LINES, INT8},   {"int8", TC_METHOD_BEST, INT8},
    {"train", TC_METHOD_BEST, TRAINING}};

typedef struct Job {
    const Model *model;
    const Way *way;
    int images;

    tc_net *net;
    Volume volume;
    float *pixels, *scores;
    Slice device_pixels, device_scores;
    tc_runner *runner;
    tc_trainer *trainer;
    size_t *order;
} Job;

/* The text after `word` and a hyphen, or NULL. */
static const char *after(const char *text, const char *word) {
    const size_t length = strlen(word);
    return text && strncmp(text, word, length) == 0 && text[length] == '-' ? text + length + 1
                                                                           : NULL;
}

static Job job_named(const char *name) {
    for (size_t model = 0; model < COUNT_OF(MODELS); model++)
        for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
            const char *number = after(after(name, MODELS[model].name), WAYS[way].name);
            if (number)
                return (Job){
                    .model = &MODELS[model], .way = &WAYS[way], .images = bench_number(number)};
        }
    return (Job){0};
}

static bool has_case(const char *name) {
    return job_named(name).images > 0;
}

/* ---- Scoring ---- */

static tc_status score_on_device(void *context) {
    Job *job = context;
    return tc_runner_enqueue(job->runner, job->device_pixels.buffer, job->images,
                             (tc_buffer *)job->device_scores.buffer);
}

static tc_status score_from_host(void *context) {
    Job *job = context;
    return tc_runner_score(job->runner, job->pixels, job->images, job->scores);
}

static tc_status check_image(Check *check, const Job *job, size_t image) {
    ReferenceNet reference = reference_net(job->net, &check->arena);
    static const double BOUNDS[] = {[FP32] = 1e-4, [FP16] = 2e-2, [INT8] = 0};
    Volume one = job->volume;
    one.images = 1;
    one.values += image * volume_count(one);
    const Volume expected = reference_net_forward(&reference, one, false);
    return check_compare("scores", job->scores + image * expected.channels, expected.channels,
                         (Expected){expected.values, .absolute = BOUNDS[job->way->work]});
}

static tc_status add_profile(Bench *bench, Job *job) {
    tc_stage_time *times =
        ARENA_NEW(&bench->check.arena, tc_stage_time, tc_net_describe(job->net)->layer_count);
    size_t count = 0;
    TRY(score_from_host(job));
    TRY(tc_runner_profile(job->runner, times, &count));
    json_t *stages = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(stages, json_pack("{si si ss sf}", "first_layer",
                                                (int)times[i].first_layer + 1, "last_layer",
                                                (int)times[i].last_layer + 1, "kernel",
                                                times[i].kernel, "seconds", times[i].seconds));
    json_object_set_new(bench->row, "stages", stages);
    return TC_OK;
}

static tc_status time_scoring(Bench *bench, Job *job) {
    Check *check = &bench->check;
    const size_t scores = (size_t)job->images * tc_net_describe(job->net)->outputs;
    const tc_runner_options options = {
        .batch = job->images, .method = job->way->method, .uses_fp16 = job->way->work == FP16};
    job->device_pixels = check_input_words(check, job->pixels, volume_count(job->volume));
    job->device_scores = check_output(check, scores);
    TRY(check->status);
    TRY(tc_runner_create(check->device, job->net, &options, &job->runner));
    TRY(score_on_device(job));
    TRY(check_read(check, job->device_scores, scores, &job->scores));
    TRY(check_image(check, job, 0));
    TRY(check_image(check, job, job->images - 1));
    TRY(bench_dump(bench, "scores", job->scores, scores));

    TRY(bench_time(bench, "seconds", score_on_device, job));
    if (check->device->info.is_gpu)
        TRY(bench_time(bench, "host_seconds", score_from_host, job));
    return bench->profiles ? add_profile(bench, job) : TC_OK;
}

/* ---- Training ---- */

static tc_status step(void *context) {
    Job *job = context;
    return tc_trainer_step(job->trainer, job->order, job->images, 1e-5F);
}

/* The reference is slow, so the checked step has only the first two images. */
static tc_status check_step(Bench *bench, Job *job, const int *labels) {
    Check *check = &bench->check;
    const tc_net_info *info = tc_net_describe(job->net);
    ReferenceNet reference = reference_net(job->net, &check->arena);
    Volume few = job->volume;
    few.images = smaller(few.images, 2);
    const Volume scores = reference_net_forward(&reference, few, true);
    const Volume score_gradient = volume_zeros(check, few.images, volume_shape(scores));
    for (size_t i = 0; i < (size_t)few.images; i++)
        reference_cross_entropy(scores.values + i * info->outputs, info->outputs, labels[i],
                                1. / few.images, score_gradient.values + i * info->outputs);

    float *gradient = ARENA_NEW(&check->arena, float, info->weight_count);
    TRY(tc_trainer_step(job->trainer, job->order, few.images, 0));
    TRY(tc_trainer_gradient(job->trainer, gradient));
    /* Among so many maxima, rounding decides a few differently. */
    const Expected expected = {reference_net_back(&reference, score_gradient),
                               check_filled(check, info->weight_count, 1e30), 1, .nmse = 1e-4};
    TRY(check_compare("gradient", gradient, info->weight_count, expected));
    return bench_dump(bench, "gradient", gradient, info->weight_count);
}

static tc_status time_training(Bench *bench, Job *job) {
    Check *check = &bench->check;
    int *labels = ARENA_NEW(&check->arena, int, job->images);
    job->order = ARENA_NEW(&check->arena, size_t, job->images);
    for (int i = 0; i < job->images; i++) {
        labels[i] = i % 2;
        job->order[i] = i;
    }
    const tc_examples examples = {job->pixels, labels, job->images};
    TRY(tc_trainer_create(check->device, job->net, &examples,
                          &(tc_trainer_options){.batch = job->images}, &job->trainer));
    TRY(check_step(bench, job, labels));
    return bench_time(bench, "seconds", step, job);
}

static tc_status time_job(Bench *bench, Job *job) {
    Check *check = &bench->check;
    const tc_shape input = job->model->input;
    const bool trains = job->way->work == TRAINING;
    if ((double)job->images * input.height * input.width * input.channels > 1 << 28)
        return FAIL(TC_TOO_LARGE, "a case has at most a gigabyte of images");
    TRY(tc_net_parse(input, job->model->layers, random_word(&check->random), &job->net));
    const tc_net_info *info = tc_net_describe(job->net);
    job->volume = volume_uniform(check, job->images, input);
    job->pixels = check_floats(check, job->volume.values, volume_count(job->volume));
    json_object_update_new(bench->row,
                           json_pack("{si ss s[iii]}", "items", job->images, "layers", info->text,
                                     "input", input.height, input.width, input.channels));
    TRY(bench_dump(bench, "weights", tc_net_weights(job->net), info->weight_count));
    TRY(bench_dump(bench, "images", job->pixels, volume_count(job->volume)));
    if (job->way->work == INT8) {
        tc_net *floats = job->net;
        const tc_status status = tc_net_quantize(check->device, floats, job->pixels,
                                                 smaller(job->images, 32), &job->net);
        tc_net_destroy(floats);
        TRY(status);
    }
    return trains ? time_training(bench, job) : time_scoring(bench, job);
}

static tc_status run(Bench *bench) {
    Job job = job_named(bench->name);
    const tc_status status = time_job(bench, &job);
    tc_runner_destroy(job.runner);
    tc_trainer_destroy(job.trainer);
    tc_net_destroy(job.net);
    return status;
}

const BenchFamily NET_BENCH = {
    .form =
        "NET-WAY-N  N images through a net: xray (AIRBiS), colour, padded or mlp. The way is "
        "infer,\n"
        "           or one method of it (direct, winograd, fused or lines); int8, int8-direct,\n"
        "           int8-winograd or int8-lines; fp16, on a GPU; or train (a step of Adam)",
    .defaults = (const char *const[]){"xray-infer-1", "xray-infer-256", "xray-direct-256",
                                      "xray-winograd-256", "xray-fused-256", "xray-lines-256",
                                      "xray-int8-1", "xray-int8-256", "xray-train-32", NULL},
    .has_case = has_case,
    .run = run};
