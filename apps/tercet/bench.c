#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/options.h"
#include "common/output.h"
#include "core/clock.h"
#include "core/file.h"
#include "core/memory.h"
#include "verbs.h"

enum {
    MOST_RUNS = 41,
    FEWEST_RUNS = 3
};

static const double SECONDS_A_RUN = 0.01;
static const double SECONDS_A_CASE = 1;

static const BenchFamily *const FAMILIES[] = {&NET_BENCH,     &MATRIX_BENCH, &SGD_BENCH,
                                              &SEGMENT_BENCH, &PLANES_BENCH, &SOM_BENCH,
                                              &DETECT_BENCH};

static struct {
    const char *dump_folder;
    int lists, profiles, variation;
} options;

static struct poptOption option_table[] = {
    OPTION("list", NONE, &options.lists, "show how cases are named, and run none", NULL),
    OPTION("profile", NONE, &options.profiles, "also time each stage of a net", NULL),
    OPTION("variation", INT, &options.variation,
           "for tuning: take each kernel's Nth able variant, not the cheapest", "N"),
    OPTION("dump", STRING, &options.dump_folder, "save inputs and results, for a peer to repeat",
           "FOLDER"),
    SEED_OPTION,
    JSON_OPTION,
    DEVICE_OPTIONS,
    POPT_TABLEEND};

/* ---- For the families ---- */

static tc_status time_run(Bench *bench, tc_status (*call)(void *), void *context, long calls,
                          double *seconds) {
    const double start = clock_seconds();
    for (long i = 0; i < calls; i++)
        TRY(call(context));
    TRY(tc_device_wait(bench->check.device));
    *seconds = clock_seconds() - start;
    return TC_OK;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

tc_status bench_time(Bench *bench, const char *key, tc_status (*call)(void *), void *context) {
    double times[MOST_RUNS];
    long calls = 1;
    TRY(time_run(bench, call, context, 1, &times[0]));
    if (times[0] < SECONDS_A_CASE) /* a second call may make a graph */
        TRY(time_run(bench, call, context, 1, &times[0]));
    for (;; calls *= 2) {
        TRY(time_run(bench, call, context, calls, &times[0]));
        if (times[0] >= SECONDS_A_RUN)
            break;
    }
    const double end = clock_seconds() + SECONDS_A_CASE;
    int runs = 1;
    while (runs < FEWEST_RUNS || (runs < MOST_RUNS && clock_seconds() < end))
        TRY(time_run(bench, call, context, calls, &times[runs++]));
    qsort(times, runs, sizeof *times, compare_times);
    json_object_set_new(bench->row, key, json_real(times[runs / 2] / (double)calls));
    return TC_OK;
}

tc_status bench_dump(const Bench *bench, const char *part, const float *values, size_t count) {
    if (!bench->dump_folder)
        return TC_OK;
    AUTO_FREE char *path = memory_printf("%s/%s.%s", bench->dump_folder, bench->name, part);
    return path ? file_replace(path, values, count * sizeof *values) : TC_OUT_OF_MEMORY;
}

int bench_number(const char *text) {
    char *end;
    const long number = strtol(text, &end, 10);
    return !*end && number > 0 && number <= 1 << 24 ? (int)number : 0;
}

/* ---- The verb ---- */

static double number_in(const json_t *row, const char *key) {
    return json_number_value(json_object_get(row, key));
}

static void print_row(const json_t *row) {
    const double seconds = number_in(row, "seconds");
    printf("%-24s %12.2f us %12.3f us an item", json_string_value(json_object_get(row, "case")),
           1e6 * seconds, 1e6 * seconds / number_in(row, "items"));
    if (number_in(row, "flop") > 0)
        printf(" %10.1f GFLOP/s", number_in(row, "flop") / seconds / 1e9);
    if (number_in(row, "bytes") > 0)
        printf(" %10.1f GB/s", number_in(row, "bytes") / seconds / 1e9);
    if (number_in(row, "host_seconds") > 0)
        printf(" %12.2f us host to host", 1e6 * number_in(row, "host_seconds"));
    if (number_in(row, "filter_seconds") > 0)
        printf(" %6.2fx its filtering alone", seconds / number_in(row, "filter_seconds"));
    putchar('\n');
    size_t index;
    const json_t *stage;
    json_array_foreach (json_object_get(row, "stages"), index, stage)
        printf("    layers %2.0f to %2.0f  %-22s %8.3f us an item\n",
               number_in(stage, "first_layer"), number_in(stage, "last_layer"),
               json_string_value(json_object_get(stage, "kernel")),
               1e6 * number_in(stage, "seconds"));
    fflush(stdout);
}

static const BenchFamily *family_of(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        if (FAMILIES[i]->has_case(name))
            return FAMILIES[i];
    return NULL;
}

static tc_status run_case(tc_device *device, const char *name, json_t *rows) {
    Bench bench = {.name = name,
                   .row = json_pack("{ss ss si}", "case", name, "device", device->info.id,
                                    "threads", device->info.threads),
                   .dump_folder = options.dump_folder,
                   .profiles = options.profiles};
    if (json_array_append_new(rows, bench.row) != 0)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    check_begin(&bench.check, device, shared_options.seed);
    const tc_status status = family_of(name)->run(&bench);
    check_end(&bench.check);
    if (status != TC_OK)
        return FAIL(status, "%s: %s", name, tc_error_message());
    if (!shared_options.json)
        print_row(bench.row);
    return TC_OK;
}

static tc_status run_cases(tc_device *device, const char *const *names, size_t count,
                           json_t *rows) {
    for (size_t i = 0; i < count; i++)
        TRY(run_case(device, names[i], rows));
    for (size_t i = 0; count == 0 && i < COUNT_OF(FAMILIES); i++)
        for (const char *const *name = FAMILIES[i]->defaults; *name; name++)
            TRY(run_case(device, *name, rows));
    return shared_options.json ? output_json(json_incref(rows)) : TC_OK;
}

static tc_status run(const char *const *names, size_t count) {
    if (options.lists) {
        for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
            puts(FAMILIES[i]->form);
        return TC_OK;
    }
    for (size_t i = 0; i < count; i++)
        REQUIRE(family_of(names[i]), "there is no case %s; --list shows how they are named",
                names[i]);
    if (options.dump_folder)
        TRY(output_make_folder(options.dump_folder));
    tc_device *device;
    TRY(options_open_device(0, &device));
    device->trial.variation = abs(options.variation);
    json_t *rows = json_array();
    const tc_status status = run_cases(device, names, count, rows);
    json_decref(rows);
    tc_device_close(device);
    return status;
}

const Verb bench_verb = {.name = "bench",
                         .operands = "[CASE...]",
                         .summary = "Checks and then times the cases named, or a selection.",
                         .most = ANY_NUMBER,
                         .options = option_table,
                         .run = run};
