/* One set of detectors over many patches, a whole generation, and a scan. */
#include <string.h>

#include "bench.h"
#include "detect/population.h"
#include "harness/detectors.h"

enum {
    SIDE = 64,
    DETECTORS = 8,
    BROOD = 64,
    TALK_PATCHES = 12000,
    USUAL_ROWS = 4640,
    SLICE_SIDE = 512,
    PATCHES_CHECKED = 200
};

/* The number in NAME-N, `usual` for NAME alone, or 0. */
static int size_of(const char *name, const char *stem, int usual) {
    const size_t length = strlen(stem);
    if (strncmp(name, stem, length) != 0)
        return 0;
    return !name[length] ? usual : name[length] == '-' ? bench_number(name + length + 1) : 0;
}

static tc_status check_counter(Check *check, const Counter *counter, const tc_detector *detectors,
                               const tc_patches *patches, int **counts) {
    *counts = ARENA_NEW(&check->arena, int, (size_t)DETECTORS * counter->pitch);
    TRY(slice_read(counter->counts, *counts, (size_t)DETECTORS * counter->pitch));
    return check_firings(detectors, DETECTORS, patches, *counts, counter->pitch,
                         patches->count / PATCHES_CHECKED | 1);
}

/* ---- Filtering ---- */

typedef struct Filtering {
    tc_device *device;
    tc_patches patches;
    const tc_detector *detectors;
    int *counts;
    Sequence sequence;
} Filtering;

static tc_status filter_on_device(void *context) {
    return sequence_run(&((Filtering *)context)->sequence);
}

static tc_status filter_from_host(void *context) {
    Filtering *job = context;
    return tc_count_firings(job->device, job->detectors, DETECTORS, &job->patches, job->counts);
}

/* Bytes go as the words that they fill; a detector's 49 are dumped as floats. */
static tc_status dump(Bench *bench, const Filtering *job) {
    float numbers[DETECTORS * sizeof(tc_detector)];
    float *next = numbers;
    for (const tc_detector *d = job->detectors; d < job->detectors + DETECTORS; d++) {
        for (const tc_tap *tap = d->taps; tap < d->taps + TC_DETECTOR_TAPS; tap++) {
            *next++ = tap->low;
            *next++ = tap->high;
            *next++ = tap->weight;
        }
        *next++ = d->threshold;
    }
    TRY(bench_dump(bench, "detectors", numbers, next - numbers));
    return bench_dump(bench, "patches", (const void *)job->patches.pixels,
                      job->patches.count * SIDE * SIDE / sizeof(float));
}

static tc_status run_filter(Bench *bench, size_t count) {
    Check *check = &bench->check;
    Filtering job = {.device = check->device, .sequence = {.device = check->device}};
    job.patches = (tc_patches){check_bytes(check, count * SIDE * SIDE), count, SIDE};
    job.detectors = check_detectors(check, DETECTORS);
    __attribute__((cleanup(counter_release))) Counter counter = {0};
    TRY(counter_start(&counter, job.device, &job.patches, DETECTORS, true));
    REQUIRE(counter_is_resident(&counter), "the patches do not fit on the device");
    TRY(counter_run(&counter, job.detectors, DETECTORS));
    TRY(check_counter(check, &counter, job.detectors, &job.patches, &job.counts));

    json_object_set_new(bench->row, "items", json_integer((json_int_t)count));
    firings_add(&job.sequence, (firings_args){SIDE, DETECTORS, .pitch = counter.pitch},
                counter.bundles, counter.patches, counter.detectors, counter.counts);
    const tc_status status = bench_time(bench, "seconds", filter_on_device, &job);
    sequence_clear(&job.sequence);
    TRY(status);
    TRY(bench_time(bench, "host_seconds", filter_from_host, &job));
    return dump(bench, &job);
}

/* ---- A generation ---- */

static tc_status advance(void *population) {
    return population_advance(population);
}

static tc_status filter_brood(void *context) {
    Population *population = context;
    return counter_run(&population->jury.counter, population->fresh, BROOD);
}

/* Noise, which is brighter in one class. */
static tc_patch_set draw_set(Check *check, size_t count) {
    uint8_t *pixels = check_bytes(check, count * SIDE * SIDE);
    int *labels = ARENA_NEW(&check->arena, int, count);
    for (size_t i = 0; i < count; i++) {
        labels[i] = 2 * i >= count;
        const int base = 64 * labels[i] + (int)random_below(&check->random, 56);
        for (uint8_t *pixel = pixels + i * SIDE * SIDE; pixel < pixels + (i + 1) * SIDE * SIDE;
             pixel++)
            *pixel = (uint8_t)(base + *pixel / 2);
    }
    return (tc_patch_set){{pixels, count, SIDE}, labels, NULL};
}

static tc_status run_generation(Bench *bench, tc_finder *finder, size_t count) {
    Check *check = &bench->check;
    const tc_patch_set set = draw_set(check, count);
    const Syllabus syllabus = {.info = &finder->info, .set = &set, .copies = 1, .is_plain = true};
    __attribute__((cleanup(crew_release))) Crew crew = {0};
    __attribute__((cleanup(population_release))) Population population = {0};
    TRY(crew_start(&crew, NULL, BROOD));
    TRY(population_start(&population, finder_member(finder, 0), check->device, &syllabus, &crew));
    TRY(population_advance(&population));
    int *counts;
    TRY(check_counter(check, &population.jury.counter, population.fresh, &set.patches, &counts));
    const double fitness = finder->info.sets[0].fitness;
    if (!(fitness > 0.7 && fitness <= 1))
        return FAIL(TC_BAD_DATA, "the fitness on an easy task is %g", fitness);

    json_object_set_new(bench->row, "items", json_integer(BROOD));
    TRY(bench_time(bench, "filter_seconds", filter_brood, &population));
    return bench_time(bench, "seconds", advance, &population);
}

/* ---- A scan ---- */

typedef struct Scanning {
    const tc_finder *finder;
    tc_device *device;
    tc_slice slice;
    float *probabilities;
} Scanning;

static tc_status scan(void *context) {
    Scanning *job = context;
    return tc_finder_scan(job->finder, job->device, &job->slice, job->probabilities);
}

/* The slice is a mosaic of training patches, each of which must get what it gets alone. */
static tc_status run_scan(Bench *bench, tc_finder *finder) {
    enum {
        ACROSS = 7,
        COUNT = ACROSS * ACROSS
    };
    Check *check = &bench->check;
    const tc_patch_set set = draw_set(check, COUNT);
    TRY(tc_finder_evolve(finder, check->device, &set, &(tc_evolution){.generations = 1}));
    const size_t apart = round_up(SIDE, finder->info.scan_step);
    uint8_t *pixels = check_bytes(check, SLICE_SIDE * SLICE_SIDE);
    size_t corners[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        corners[i] = (i / ACROSS * SLICE_SIDE + i % ACROSS) * apart;
        for (size_t y = 0; y < SIDE; y++)
            memcpy(pixels + corners[i] + y * SLICE_SIDE, set.patches.pixels + (i * SIDE + y) * SIDE,
                   SIDE);
    }
    Scanning job = {finder,
                    check->device,
                    {pixels, SLICE_SIDE, SLICE_SIDE},
                    ARENA_NEW(&check->arena, float, SLICE_SIDE *SLICE_SIDE)};
    double alone[COUNT][2];
    int labels[COUNT];
    TRY(tc_finder_predict(finder, check->device, &set.patches, *alone, labels));
    TRY(scan(&job));
    for (int i = 0; i < COUNT; i++)
        if (job.probabilities[corners[i] + SIDE / 2 * (SLICE_SIDE + 1)] != (float)alone[i][1])
            return FAIL(TC_BAD_DATA, "the scan differs from the prediction for patch %d", i);
    json_object_set_new(bench->row, "items", json_integer(SLICE_SIDE * SLICE_SIDE));
    return bench_time(bench, "seconds", scan, &job);
}

/* ---- The family ---- */

static bool has_case(const char *name) {
    return size_of(name, "detect-filter", 1) || size_of(name, "detect-generation", 1) ||
           strcmp(name, "detect-scan") == 0;
}

static tc_status run(Bench *bench) {
    const int patches = size_of(bench->name, "detect-filter", TALK_PATCHES);
    const int rows = size_of(bench->name, "detect-generation", USUAL_ROWS);
    TRY(counter_check_patches(&(tc_patches){.count = patches + rows, .side = SIDE}));
    if (patches)
        return run_filter(bench, patches);
    tc_finder *finder;
    TRY(tc_finder_create(&(tc_finder_design){.side = SIDE}, (const char *const[]){"dark", "bright"},
                         2, &finder));
    const tc_status status = rows ? run_generation(bench, finder, rows) : run_scan(bench, finder);
    tc_finder_destroy(finder);
    return status;
}

const BenchFamily DETECT_BENCH = {
    "detect-filter[-PATCHES], detect-generation[-PATCHES], detect-scan",
    (const char *const[]){"detect-filter", "detect-generation", "detect-scan", NULL}, has_case,
    run};
