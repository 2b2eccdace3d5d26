/* Tercet as a guest in a process: its threads, forks and signals. */
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "core/threads.h"
#include "helpers.h"
#include "tercet/ops.h"

TestSuite(process, .init = scratch_enter, .fini = scratch_leave, .timeout = 120);

enum {
    SIDE = 200
};

/* Large enough to use every thread. */
static tc_status square_ones(tc_device *device) {
    static float values[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        values[i] = 1;
    tc_buffer *buffer;
    tc_status status = tc_buffer_create(device, 2 * sizeof values, &buffer);
    const tc_matrix ones = {.buffer = buffer, .rows = SIDE, .columns = SIDE};
    const tc_matrix square = {
        .buffer = buffer, .rows = SIDE, .columns = SIDE, .offset = SIDE * SIDE};
    if (status == TC_OK)
        status = tc_buffer_write(buffer, 0, values, sizeof values);
    if (status == TC_OK)
        status = tc_matrix_multiply(1, ones, ones, 0, square);
    if (status == TC_OK)
        status = tc_buffer_read(buffer, sizeof values, values, sizeof values);
    tc_buffer_destroy(buffer);
    return status == TC_OK && values[SIDE * SIDE - 1] != SIDE ? TC_BAD_DATA : status;
}

static tc_status status_in_a_child(tc_device *device) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        const tc_status status = square_ones(device);
        tc_device_close(device);
        _exit(status);
    }
    int result = 0;
    waitpid(child, &result, 0);
    cr_assert(WIFEXITED(result), "the child hung or crashed");
    return WEXITSTATUS(result);
}

Test(process, after_a_fork_the_processor_works_and_a_driver_is_refused) {
    tc_device *processor;
    tc_device *driver;
    ASSERT_OK(tc_device_open(&(tc_device_options){.id = "simd", .threads = 2}, &processor));
    ASSERT_OK(open_by_id("opencl", &driver));
    ASSERT_OK(square_ones(processor));
    cr_assert_eq(status_in_a_child(processor), TC_OK);
    cr_assert_eq(status_in_a_child(driver), TC_FORKED);
    ASSERT_OK(square_ones(processor));
    ASSERT_OK(square_ones(driver));
    tc_device_close(processor);
    tc_device_close(driver);
}

static void ignore(int number) {
    (void)number;
}

Test(process, signal_handlers_survive_a_driver) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGFPE, SIGUSR2};
    for (int i = 0; i < 4; i++)
        signal(SIGNALS[i], ignore);
    tc_device *device;
    ASSERT_OK(open_by_id("opencl", &device));
    ASSERT_OK(square_ones(device));
    for (int i = 0; i < 4; i++)
        cr_assert_eq(signal(SIGNALS[i], SIG_DFL), ignore);
    tc_device_close(device);
}

Test(process, one_allowed_processor_means_one_thread_on_both_backends) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(sched_getcpu(), &only);
    cr_assert_eq(sched_setaffinity(0, sizeof only, &only), 0);
    setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    for (int i = 0; i < 2; i++) {
        tc_device *device;
        ASSERT_OK(open_by_id(i ? "opencl" : "simd", &device));
        cr_assert_eq(tc_device_describe(device)->threads, 1);
        tc_device_close(device);
    }
}

Test(process, a_quota_is_the_tightest_of_its_ancestors_rounded_up) {
    cr_assert_eq(shell("mkdir -p root/pod/app root/cpu,cpuacct/job"), 0);
    scratch_write("two", "0::/pod/app\n");
    scratch_write("root/pod/app/cpu.max", "max 100000\n");
    cr_assert_eq(threads_in_quota("two", "root"), INT_MAX);
    scratch_write("root/pod/cpu.max", "250000 100000\n");
    cr_assert_eq(threads_in_quota("two", "root"), 3);

    scratch_write("one", "5:memory:/job\n4:cpu,cpuacct:/job\n");
    scratch_write("root/cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
    scratch_write("root/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    cr_assert_eq(threads_in_quota("one", "root"), INT_MAX);
    scratch_write("root/cpu,cpuacct/job/cpu.cfs_quota_us", "50000\n");
    cr_assert_eq(threads_in_quota("one", "root"), 1);
}
