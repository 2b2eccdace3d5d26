/* Launches of users' own kernels: checks, and then a sequence like any other. */
#include <math.h>
#include <string.h>

#include "device/grid.h"
#include "device/keepsakes.h"
#include "tercet/kernel.h"

_Static_assert((int)TC_KERNEL_MOST_BUFFERS == KERNEL_MOST_BUFFERS, "a launch holds every buffer");

/* Leaves room for the sums that SPREAD makes in ints. */
static const size_t MOST_ELEMENTS = INT32_MAX - 1024;

static double cost_by_label(const tc_device *device, const Variant *variant, const void *label) {
    (void)device;
    return !label || strcmp(variant->label, label) == 0 ? 0 : INFINITY;
}

static tc_status choose_variant(const tc_device *device, const Kernel *kernel, const char *label,
                                const Variant **variant) {
    *variant = grid_choose(device, kernel, cost_by_label, label);
    if (!*variant)
        return FAIL(TC_UNAVAILABLE, "%s has no variant %s%sfor %s", kernel->name,
                    label ? label : "", label ? " " : "", device->info.id);
    return TC_OK;
}

tc_status tc_kernel_variant(const tc_device *device, const tc_kernel *kernel, const char *label,
                            tc_variant *variant) {
    REQUIRE(device && kernel && variant, "a variant needs a device, a kernel and a place to go");
    const Variant *chosen;
    TRY(choose_variant(device, kernel, label, &chosen));
    *variant = (tc_variant){.label = chosen->label,
                            .values = chosen->values,
                            .lanes = device->traits.lanes,
                            .gangs = grid_gangs(device, chosen),
                            .most_scratch = device->traits.scratch_floats};
    return TC_OK;
}

static tc_status gather_slices(const tc_device *device, const tc_launch *launch, Slice *slices) {
    const Kernel *kernel = launch->kernel;
    for (int i = 0; i < KERNEL_MOST_BUFFERS; i++)
        REQUIRE((launch->buffers[i] != NULL) == (i < kernel->buffer_count),
                "%s takes exactly %d buffers", kernel->name, kernel->buffer_count);
    for (int i = 0; i < kernel->buffer_count; i++) {
        const Slice slice = slices[i] = (Slice){launch->buffers[i], launch->offsets[i]};
        REQUIRE(slice.buffer->device == device, "buffer %d of %s is on another device", i,
                kernel->name);
        REQUIRE(slice.offset <= (slice.buffer->bytes - 1) / sizeof(float),
                "offset %d of %s lies past its buffer", i, kernel->name);
        for (int earlier = 0; earlier < i; earlier++)
            REQUIRE(slices[earlier].buffer != slice.buffer ||
                        slices[earlier].offset != slice.offset ||
                        !(kernel->writes[earlier] || kernel->writes[i]),
                    "buffers %d and %d of %s are the same, and one is written", earlier, i,
                    kernel->name);
    }
    return TC_OK;
}

static tc_status plan_grid(const tc_device *device, const tc_launch *launch, Grid *grid) {
    const char *name = launch->kernel->name;
    REQUIRE(launch->elements ? launch->groups == 0 : launch->groups > 0,
            "a launch of %s needs either elements or groups", name);
    REQUIRE(launch->scratch >= 0, "the scratch of %s is negative", name);
    if (launch->elements > MOST_ELEMENTS)
        return FAIL(TC_TOO_LARGE, "a launch of %s can have at most %zu elements", name,
                    MOST_ELEMENTS);
    *grid = (Grid){.groups = launch->groups};
    TRY(choose_variant(device, launch->kernel, launch->variant, &grid->variant));
    if (launch->elements)
        *grid = grid_spread(device, grid->variant,
                            divide_up((int64_t)launch->elements, device->traits.lanes));
    grid->scratch_floats = launch->scratch;
    return TC_OK;
}

static tc_status add_launch(Sequence *sequence, const tc_launch *launch) {
    REQUIRE(launch->kernel && launch->args, "a launch needs a kernel and its arguments");
    Slice slices[KERNEL_MOST_BUFFERS];
    Grid grid;
    TRY(gather_slices(sequence->device, launch, slices));
    TRY(plan_grid(sequence->device, launch, &grid));
    sequence_add(sequence, launch->kernel, grid, slices, launch->args);
    return sequence->status;
}

tc_status tc_kernel_launch(tc_device *device, const tc_launch *launches, size_t count) {
    REQUIRE(device && (launches || !count), "launches need a device");
    Sequence sequence = {.device = device};
    for (size_t i = 0; i < count; i++) {
        const tc_status status = add_launch(&sequence, &launches[i]);
        if (status != TC_OK) {
            sequence_clear(&sequence);
            return status;
        }
    }
    return sequence_run_like_before(&sequence);
}
