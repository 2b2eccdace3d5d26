#include "device/sequence.h"

#include <string.h>

#include "core/memory.h"
#include "device/backend.h"
#include "device/grid.h"

static tc_status make_room(Sequence *sequence) {
    if (sequence->count < sequence->capacity)
        return TC_OK;
    const int capacity = sequence->capacity ? 2 * sequence->capacity : 8;
    Launch *launches = memory_resized(sequence->launches, capacity, sizeof *launches);
    if (!launches)
        return TC_OUT_OF_MEMORY;
    sequence->launches = launches;
    sequence->capacity = capacity;
    return TC_OK;
}

static tc_status check_grid(const tc_device *device, const Kernel *kernel, Grid grid) {
    if (!grid.variant || grid.scratch_floats > grid_scratch_limit(device, grid.groups))
        return FAIL(TC_TOO_LARGE, "%s has too little local memory for the %s kernel",
                    device->info.id, kernel->name);
    return TC_OK;
}

void sequence_add(Sequence *sequence, const Kernel *kernel, Grid grid, const Slice *slices,
                  const void *args) {
    const tc_device *device = sequence->device;
    if (sequence->status == TC_OK)
        sequence->status = check_grid(device, kernel, grid);
    if (sequence->status == TC_OK)
        sequence->status = make_room(sequence);
    if (sequence->status != TC_OK)
        return;

    Launch *launch = &sequence->launches[sequence->count++];
    *launch = (Launch){.kernel = kernel, .grid = grid, .gangs = grid_gangs(device, grid.variant)};
    memcpy(launch->slices, slices, kernel->buffer_count * sizeof *slices);
    memcpy(launch->args, args, kernel->args_bytes);
    if (device->trial.launched)
        device->trial.launched(device->trial.context, kernel, grid.variant);
}

tc_status sequence_run(Sequence *sequence) {
    tc_device *device = sequence->device;
    TRY(device_check_process(device));
    if (sequence->status == TC_OK && sequence->count && !sequence->recording)
        sequence->status = device->backend->record(device, sequence->launches, sequence->count,
                                                   &sequence->recording);
    TRY(sequence->status);
    return sequence->count ? device->backend->replay(device, sequence->recording) : TC_OK;
}

void sequence_clear(Sequence *sequence) {
    tc_device *device = sequence->device;
    if (sequence->recording && device_check_process(device) == TC_OK)
        device->backend->forget(device, sequence->recording);
    memory_free(sequence->launches);
    *sequence = (Sequence){.device = device};
}

tc_status sequence_run_once(Sequence *sequence) {
    const tc_status status = sequence_run(sequence);
    sequence_clear(sequence);
    return status;
}

bool launches_conflict(const Launch *earlier, const Launch *later) {
    for (int e = 0; e < earlier->kernel->buffer_count; e++)
        for (int l = 0; l < later->kernel->buffer_count; l++)
            if (earlier->slices[e].buffer && earlier->slices[e].buffer == later->slices[l].buffer &&
                (earlier->kernel->writes[e] || later->kernel->writes[l]))
                return true;
    return false;
}
