/* The cache of built OpenCL kernels. Opening a device builds one, for its self-test. */
#include <limits.h>
#include <unistd.h>

#include "helpers.h"

#define RUN_ON_OPENCL CONFORMANCE " --case vf_gather --device opencl"

static void use_an_empty_cache(void) {
    char folder[PATH_MAX];
    scratch_enter();
    cr_assert(getcwd(folder, sizeof folder));
    setenv("XDG_CACHE_HOME", folder, 1);
}

TestSuite(kernel_cache, .init = use_an_empty_cache, .fini = scratch_leave);

static void count_notice(void *count, const char *line) {
    *(int *)count += strstr(line, "building") != NULL;
}

static int builds_to_open(void) {
    int builds = 0;
    tc_device *device;
    ASSERT_OK(tc_device_open(
        &(tc_device_options){.id = "opencl", .listener = {count_notice, &builds}}, &device));
    tc_device_close(device);
    return builds;
}

Test(kernel_cache, is_reused_and_a_truncated_entry_is_rebuilt) {
    cr_assert_eq(builds_to_open(), 1);
    cr_assert_eq(builds_to_open(), 0);
    cr_assert_eq(shell("truncate -s 1000 tercet/*"), 0);
    cr_assert_eq(builds_to_open(), 1);
    cr_assert_eq(builds_to_open(), 0);
}

Test(kernel_cache, serves_eight_cold_starts_at_once) {
    cr_assert_eq(shell("seq 8 | xargs -P 8 -I N sh -c '" RUN_ON_OPENCL
                       " > out.N 2> log.N' || ! cat out.* log.* >&2"),
                 0);
    cr_assert_eq(shell("test $(cat out.* | grep -c '^1 passed, 0 failed') = 8"), 0);
}

Test(kernel_cache, is_private_and_temporary_without_a_home) {
    cr_assert_eq(
        shell("mkdir tmp && env -u XDG_CACHE_HOME HOME=/proc/nowhere TMPDIR=$PWD/tmp " RUN_ON_OPENCL
              " > log 2>&1"),
        0);
    cr_assert_eq(shell("test $(grep -c 'cache folder cannot be written' log) = 1 && rmdir tmp"), 0);
}
