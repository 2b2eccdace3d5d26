/* tercet/kernel.h, with kernels of the library standing in for a user's. */
#include "helpers.h"
#include "kernels/squares.h"
#include "kernels/thin_product.h"
#include "support/sweep.h"
#include "tercet/kernel.h"

enum {
    COUNT = 1001
};

static tc_device *device;
static tc_buffer *buffer;
static squares_args args;
static tc_launch launch;

static void set_up(void) {
    ASSERT_OK(open_by_id("simd", &device));
    ASSERT_OK(tc_buffer_create(device, 2 * sizeof(float[COUNT]), &buffer));
    args.count = COUNT;
    launch = (tc_launch){&squares_kernel, &args, {buffer}, .elements = COUNT};
}

static void tear_down(void) {
    tc_buffer_destroy(buffer);
    tc_device_close(device);
}

TestSuite(launch, .init = set_up, .fini = tear_down);

Test(launch, runs_several_in_order_at_their_offsets) {
    const tc_launch launches[] = {launch, {&squares_kernel, &args, {buffer}, {500}, .groups = 3}};
    float found[500 + COUNT];
    for (int repeat = 0; repeat < 2; repeat++) {
        ASSERT_OK(tc_buffer_write(buffer, 0, (float[COUNT]){0}, sizeof(float[COUNT])));
        ASSERT_OK(tc_kernel_launch(device, launches, 2));
        ASSERT_OK(tc_buffer_read(buffer, 0, found, sizeof found));
        for (int i = 0; i < 500 + COUNT; i++)
            cr_assert_eq(found[i], (float)(i < 500 ? i * i : (i - 500) * (i - 500)));
    }
}

static tc_status launch_changed(tc_launch changed) {
    return tc_kernel_launch(device, &changed, 1);
}

Test(launch, refuses_wrong_buffers) {
    ASSERT_FAILS(launch_changed((tc_launch){&squares_kernel, &args, .groups = 1}), TC_INVALID,
                 "exactly 1");
    ASSERT_FAILS(launch_changed((tc_launch){&squares_kernel, &args, {buffer, buffer}, .groups = 1}),
                 TC_INVALID, "exactly 1");
    launch.offsets[0] = 2 * (size_t)COUNT;
    ASSERT_FAILS(launch_changed(launch), TC_INVALID, "past its buffer");

    tc_launch aliased = {&thin_product_kernel, &(thin_product_args){0}, .groups = 1};
#define GIVE(type, name) aliased.buffers[given++] = buffer;
    int given = 0;
    thin_product_BUFFERS(GIVE, GIVE);
    ASSERT_FAILS(launch_changed(aliased), TC_INVALID, "one is written");

    tc_device *other;
    ASSERT_OK(open_by_id("simd", &other));
    ASSERT_FAILS(tc_kernel_launch(other, &launch, 1), TC_INVALID, "another device");
    tc_device_close(other);
}

Test(launch, refuses_wrong_grids) {
    launch.groups = 2;
    ASSERT_FAILS(launch_changed(launch), TC_INVALID, "either elements or groups");
    launch.groups = 0;
    launch.elements = INT32_MAX;
    ASSERT_FAILS(launch_changed(launch), TC_TOO_LARGE, "at most");
    launch.elements = COUNT;
    launch.variant = "fancy";
    ASSERT_FAILS(launch_changed(launch), TC_UNAVAILABLE, "no variant fancy for simd");
}

Test(launch, has_the_scratch_that_its_variant_promises) {
    tc_variant variant;
    ASSERT_OK(tc_kernel_variant(device, &squares_kernel, NULL, &variant));
    cr_assert_str_eq(variant.label, "plain");
    cr_assert_eq(variant.gangs, 1);
    launch.variant = variant.label;
    launch.scratch = variant.most_scratch;
    ASSERT_OK(launch_changed(launch));
    launch.scratch++;
    ASSERT_FAILS(launch_changed(launch), TC_TOO_LARGE, "local memory");
}

static tc_status open_and_launch(void *context) {
    (void)context;
    tc_device *own;
    TRY(open_by_id("simd", &own));
    tc_launch copy = launch;
    tc_status status = tc_buffer_create(own, sizeof(float[COUNT]), &copy.buffers[0]);
    if (status == TC_OK)
        status = tc_kernel_launch(own, &copy, 1);
    tc_buffer_destroy(copy.buffers[0]);
    tc_device_close(own);
    return status;
}

Test(launch, survives_each_failed_allocation) {
    cr_assert_gt(SWEEP(.work = open_and_launch), 5);
}
