#include "device/keepsakes.h"

#include <string.h>

#include "core/memory.h"

enum {
    MOST_WORKSPACES = 32,
    SMALLEST_WORKSPACE = 1 << 14
};

typedef struct Keepsakes {
    /* Each twice the size of the one before. Smaller ones stay, since recordings may name them. */
    tc_buffer *workspaces[MOST_WORKSPACES];
    Sequence latest;
} Keepsakes;

static tc_status keep(tc_device *device) {
    if (!device->kept) {
        TRY(ALLOCATE(device->kept, 1));
        device->kept->latest.device = device;
    }
    return TC_OK;
}

static tc_status find_workspace(tc_device *device, size_t floats, Slice *slice) {
    TRY(keep(device));
    tc_buffer **workspaces = device->kept->workspaces;
    int fitting = 0;
    while ((uint64_t)SMALLEST_WORKSPACE << fitting < (uint64_t)floats * sizeof(float))
        fitting++;
    for (int i = fitting; i < MOST_WORKSPACES && !slice->buffer; i++)
        slice->buffer = workspaces[i];
    if (!slice->buffer) {
        TRY(tc_buffer_create(device, (size_t)SMALLEST_WORKSPACE << fitting, &workspaces[fitting]));
        slice->buffer = workspaces[fitting];
    }
    return TC_OK;
}

Slice sequence_workspace(Sequence *sequence, size_t floats) {
    Slice slice = {0};
    if (sequence->status == TC_OK)
        sequence->status = find_workspace(sequence->device, floats, &slice);
    return slice;
}

uint64_t keepsakes_workspace_bytes(const tc_device *device) {
    uint64_t bytes = 0;
    for (int i = 0; device->kept && i < MOST_WORKSPACES; i++)
        bytes += device->kept->workspaces[i] ? device->kept->workspaces[i]->bytes : 0;
    return bytes;
}

static bool is_same_launch(const Launch *a, const Launch *b) {
    return a->grid.variant == b->grid.variant && a->grid.groups == b->grid.groups &&
           a->grid.scratch_floats == b->grid.scratch_floats &&
           memcmp(a->slices, b->slices, sizeof a->slices) == 0 &&
           memcmp(a->args, b->args, sizeof a->args) == 0;
}

static bool is_same(const Sequence *a, const Sequence *b) {
    bool same = a->status == TC_OK && b->status == TC_OK && a->count == b->count;
    for (int i = 0; same && i < a->count; i++)
        same = is_same_launch(&a->launches[i], &b->launches[i]);
    return same;
}

tc_status sequence_run_like_before(Sequence *sequence) {
    tc_device *device = sequence->device;
    const tc_status status = keep(device);
    if (status == TC_OK && !is_same(sequence, &device->kept->latest)) {
        const Sequence older = device->kept->latest;
        device->kept->latest = *sequence;
        *sequence = older;
    }
    sequence_clear(sequence);
    return status == TC_OK ? sequence_run(&device->kept->latest) : status;
}

void keepsakes_forget_sequence(tc_device *device) {
    if (device->kept)
        sequence_clear(&device->kept->latest);
}

void keepsakes_release(tc_device *device) {
    keepsakes_forget_sequence(device);
    for (int i = 0; device->kept && i < MOST_WORKSPACES; i++)
        tc_buffer_destroy(device->kept->workspaces[i]);
    memory_free(device->kept);
    device->kept = NULL;
}
