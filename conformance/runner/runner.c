#include "runner/runner.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/options.h"
#include "core/clock.h"
#include "core/memory.h"
#include "harness/suite.h"
#include "runner/results.h"

enum {
    MOST_DEVICES = 64,
    FULL_LOCAL_BYTES = 96 << 10
};

static const char *const BACKEND_NAMES[] = {"simd", "opencl", "cuda", NULL};

static const char *suite_name;
static CaseAt *suite_case_at;

static struct {
    const char **patterns; /* NULL for all cases */
    const char *required, *junit;
    int lists, is_quick, is_small, has_no_guards;
    int lanes, gangs, local_bytes;
} options = {.required = ""};

static struct poptOption trial_table[] = {
    OPTION("lanes", INT, &options.lanes, "OpenCL's shape: 4, 8 or 16 for a CPU's, 32 for a GPU's",
           "N"),
    OPTION("gangs", INT, &options.gangs, "the most gangs, of 8 work-items, in a GPU's group", "N"),
    OPTION("local-memory", INT, &options.local_bytes, "the most local memory for a group", "BYTES"),
    OPTION("no-guards", NONE, &options.has_no_guards,
           "leave the ends of buffers to a memory checker", NULL),
    POPT_TABLEEND};

static struct poptOption option_table[] = {
    OPTION("list", NONE, &options.lists, "name the cases and run none", NULL),
    OPTION("case", ARGV, &options.patterns,
           "run only this case; * matches anything; may be repeated", "NAME"),
    OPTION("quick", NONE, &options.is_quick, "run only small shapes, with their usual variants",
           NULL),
    OPTION("small", NONE, &options.is_small, "run only small shapes, with every variant", NULL),
    OPTION("require", STRING, &options.required, "fail unless these backends ran",
           "simd,opencl,cuda"),
    OPTION("junit", STRING, &options.junit, "also write the results as JUnit XML", "FILE"),
    SEED_OPTION,
    JSON_OPTION,
    DEVICE_OPTIONS,
    OPTION_TABLE(trial_table, "Acting as another device:"),
    POPT_TABLEEND};

static bool is_chosen(const Case *test) {
    for (const char **pattern = options.patterns; pattern && *pattern; pattern++)
        if (fnmatch(*pattern, test->name, 0) == 0)
            return true;
    return !options.patterns;
}

static tc_status check_pattern(const char *pattern) {
    const Case *test;
    for (int i = 0; (test = suite_case_at(i)); i++)
        if (fnmatch(pattern, test->name, 0) == 0)
            return TC_OK;
    return FAIL(TC_BAD_DATA, "no case is named %s; --list names them", pattern);
}

/* The next chosen case at or after `*index`, which it then passes. */
static const Case *next_case(int *index) {
    const Case *test;
    while ((test = suite_case_at((*index)++)) && !is_chosen(test))
        continue;
    return test;
}

/* With less local memory, some variants do not fit. */
static bool has_every_variant(const tc_device *device) {
    return device->traits.scratch_floats * sizeof(float) >= FULL_LOCAL_BYTES;
}

static void run_cases(Suite *suite, Results *results) {
    const tc_device_info *device = &suite->device->info;
    const int failed_before = results->counts[OUTCOME_FAILED];
    command_say("checking %s (%s)", device->id, device->name);
    int index = 0;
    for (const Case *test; (test = next_case(&index));) {
        if (suite_shape_count(suite, test) < 1) {
            results_add(results, device->id, test->name, OUTCOME_SKIPPED,
                        "the case has no small shape", 0);
            continue;
        }
        const double start = clock_seconds();
        const tc_status status = suite_run(suite, test);
        results_add_status(results, device->id, test->name, status, clock_seconds() - start);
    }
    if (suite->depth == DEPTH_FULL && !options.patterns && has_every_variant(suite->device) &&
        results->counts[OUTCOME_FAILED] == failed_before)
        results_add_status(results, device->id, "every-variant-ran", suite_check_coverage(suite),
                           0);
}

static void check_device(tc_device_options device, Results *results) {
    const Trial trial = {.lanes = options.lanes,
                         .most_gangs = options.gangs,
                         .scratch_floats = options.local_bytes / (int)sizeof(float),
                         .guards = !options.has_no_guards};
    const Depth depth = options.is_quick   ? DEPTH_QUICK
                        : options.is_small ? DEPTH_SMALL
                                           : DEPTH_FULL;
    static Suite suite;
    const tc_status status = suite_open(&suite, &device, trial, depth, shared_options.seed);
    if (status == TC_OK)
        run_cases(&suite, results);
    else
        results_add_status(results, device.id, "open", status, 0);
    suite_close(&suite);
}

typedef struct Found {
    tc_device_info devices[MOST_DEVICES];
    int count;
} Found;

static void note_device(void *context, const tc_device_info *device) {
    Found *found = context;
    if (found->count < MOST_DEVICES)
        found->devices[found->count++] = *device;
}

/* Opening a backend that lists no device gives the reason to skip it. */
static void skip_backend(const char *backend, Results *results) {
    tc_device *device;
    tc_device_open(&(tc_device_options){.id = backend}, &device);
    tc_device_close(device);
    int index = 0;
    for (const Case *test; (test = next_case(&index));)
        results_add(results, backend, test->name, OUTCOME_SKIPPED, tc_error_message(), 0);
}

static tc_status check_all_devices(tc_device_options device, Results *results) {
    static Found found;
    TRY(tc_device_list(note_device, &found, command_listener()));
    for (int i = 0; i < found.count; i++) {
        device.id = found.devices[i].id;
        check_device(device, results);
    }
    for (const char *const *backend = BACKEND_NAMES; *backend; backend++)
        if (!results_has_backend(results, *backend, false))
            skip_backend(*backend, results);
    return TC_OK;
}

static tc_status read_required(bool required[]) {
    AUTO_FREE char *list = memory_printf("%s", options.required);
    if (!list)
        return TC_OUT_OF_MEMORY;
    char *rest = list;
    for (const char *name; (name = strtok_r(rest, ", ", &rest));) {
        int index = 0;
        TRY(command_choose("require", name, BACKEND_NAMES, &index));
        required[index] = true;
    }
    return TC_OK;
}

static tc_status check_and_report(const bool required[], Results *results) {
    tc_device_options device;
    TRY(options_for_device(&device));
    if (device.id)
        check_device(device, results);
    else
        TRY(check_all_devices(device, results));
    for (int i = 0; BACKEND_NAMES[i]; i++)
        if (required[i] && !results_has_backend(results, BACKEND_NAMES[i], true))
            results_add(results, BACKEND_NAMES[i], "required", OUTCOME_FAILED, "it passed no case",
                        0);

    TRY(results_print(results, BACKEND_NAMES, shared_options.json));
    if (options.junit)
        TRY(results_write_junit(results, suite_name, options.junit));
    if (results->counts[OUTCOME_FAILED] || !results->counts[OUTCOME_PASSED])
        return FAIL(TC_BAD_DATA, "conformance was not shown");
    return TC_OK;
}

static tc_status run(const char *const *operands, size_t count) {
    (void)operands, (void)count;
    bool required[COUNT_OF(BACKEND_NAMES)] = {false};
    TRY(read_required(required));
    const int lanes = options.lanes;
    REQUIRE(lanes == 0 || lanes == 4 || lanes == 8 || lanes == 16 || lanes == 32,
            "--lanes is 4, 8, 16 or 32");
    REQUIRE(options.gangs >= 0 && (options.local_bytes == 0 || options.local_bytes >= 16384),
            "--gangs is at least 1, and --local-memory at least 16384");
    for (const char **pattern = options.patterns; pattern && *pattern; pattern++)
        TRY(check_pattern(*pattern));
    if (options.lists) {
        int index = 0;
        for (const Case *test; (test = next_case(&index));)
            puts(test->name);
        return TC_OK;
    }
    Results results = {0};
    const tc_status status = check_and_report(required, &results);
    arena_release(&results.arena);
    return status;
}

int runner_main(const char *name, CaseAt *cases, int argc, char **argv) {
    static const Verb check = {
        .operands = "",
        .summary = "Holds every device, or the one named, to the sequential reference.",
        .options = option_table,
        .run = run};
    static const Verb *const verbs[] = {&check, NULL};
    suite_name = name;
    suite_case_at = cases;
    const Program program = {name, check.summary, verbs};
    return command_main(&program, argc, argv);
}
