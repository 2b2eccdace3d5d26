/* Machines whose drivers are absent or broken. Each test is a process of its own. */
#include <sys/stat.h>

#include "helpers.h"

TestSuite(drivers, .init = scratch_enter, .fini = scratch_leave);

static void assert_auto_uses_the_processor(double work) {
    tc_device *device;
    ASSERT_OK(tc_device_open(&(tc_device_options){.work = work}, &device));
    cr_assert_str_eq(tc_device_describe(device)->backend, "simd");
    tc_device_close(device);
}

Test(drivers, are_not_linked) {
    cr_assert_eq(shell("ldd " CONFORMANCE " > libraries && ! grep -iE 'opencl|cuda' libraries"), 0);
}

Test(drivers, without_a_loader_the_processor_works_and_opencl_says_what_to_install) {
    setenv("LD_LIBRARY_PATH", MOCK_FOLDER, 1);
    cr_assert_eq(shell(CONFORMANCE " --case vf_add > log 2>&1"), 0);
    cr_assert_eq(shell("grep -q 'opencl did not run: .*no loader.*install' log"), 0);
    cr_assert_eq(shell(CONFORMANCE " --case vf_add --device opencl > log 2>&1"), 1);
    cr_assert_eq(shell(CONFORMANCE " --case vf_add --require opencl > log 2>&1"), 1);
}

Test(drivers, without_a_platform_likewise) {
    mkdir("vendors", 0700);
    setenv("OCL_ICD_VENDORS", "./vendors", 1);
    tc_device *device;
    ASSERT_FAILS(open_by_id("opencl", &device), TC_UNAVAILABLE, "no platform; install");
    cr_assert_null(device);
    assert_auto_uses_the_processor(1);
}

Test(drivers, a_platform_without_devices_is_told_apart) {
    setenv("POCL_DEVICES", "none", 1);
    setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    tc_device *device;
    ASSERT_FAILS(open_by_id("opencl", &device), TC_UNAVAILABLE, "no device");
}

Test(drivers, one_that_crashes_does_not_touch_the_processor) {
    mkdir("vendors", 0700);
    scratch_write("vendors/bad.icd", MOCK_FOLDER "/libaborting-driver.so\n");
    setenv("OCL_ICD_VENDORS", "./vendors", 1);
    assert_auto_uses_the_processor(1e7);
    cr_assert_eq(shell(CONFORMANCE " --help > log"), 0);
    cr_assert_eq(shell(CONFORMANCE " --case vf_add --device simd > log 2>&1"), 0);
    cr_assert_eq(
        shell("exec 2> log; " CONFORMANCE " --case vf_add --device opencl; test $? -gt 128"), 0);
}

Test(drivers, unknown_names_are_refused) {
    tc_device *device;
    ASSERT_FAILS(open_by_id("gpu", &device), TC_INVALID, "auto, simd, opencl or cuda");
    ASSERT_FAILS(open_by_id("sim", &device), TC_INVALID, "not a device");
    ASSERT_FAILS(open_by_id("simd:mmx", &device), TC_UNAVAILABLE, "no device simd:mmx");
    ASSERT_FAILS(open_by_id("cuda:99", &device), TC_UNAVAILABLE, "");
}
