/* Finding, choosing and opening devices. */
#include "device/device.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/threads.h"
#include "device/backend.h"
#include "device/keepsakes.h"
#include "device/self_test.h"

enum {
    MOST_DEVICES = 32,
    MOST_THREADS = 1024
};

/* What one core does in the half second that a GPU's driver takes to start. */
static const double WORK_WORTH_A_DRIVER = 5e10;

static _Atomic pid_t driver_owners[BACKEND_COUNT];

static tc_status refuse_child(const Backend *backend) {
    return FAIL(TC_FORKED,
                "%s was started before this process forked, and only works in the parent",
                backend->name);
}

static tc_status claim_driver(const Backend *backend) {
    if (!backend->may_have_gpu)
        return TC_OK;
    int index = 0;
    while (BACKENDS[index] != backend)
        index++;
    const pid_t self = getpid();
    pid_t owner = 0;
    if (atomic_compare_exchange_strong(&driver_owners[index], &owner, self) || owner == self)
        return TC_OK;
    return refuse_child(backend);
}

tc_status device_check_process(const tc_device *device) {
    const Backend *backend = device->backend;
    return backend->may_have_gpu && device->process != getpid() ? refuse_child(backend) : TC_OK;
}

/* The backend whose name the id is, or starts with before a colon. */
static const Backend *find_backend(const char *id) {
    const size_t length = strcspn(id, ":");
    for (int b = 0; b < BACKEND_COUNT; b++)
        if (strncmp(id, BACKENDS[b]->name, length) == 0 && !BACKENDS[b]->name[length])
            return BACKENDS[b];
    return NULL;
}

static tc_status list_backend(const Backend *backend, int threads, tc_listener listener,
                              tc_device_info devices[MOST_DEVICES], int *count) {
    TRY(claim_driver(backend));
    return backend->list(threads, listener, devices, MOST_DEVICES, count);
}

tc_status tc_device_list(void (*found)(void *context, const tc_device_info *device), void *context,
                         tc_listener listener) {
    REQUIRE(found, "there is no function to hear of the devices");
    for (int b = BACKEND_COUNT - 1; b >= 0; b--) {
        tc_device_info devices[MOST_DEVICES];
        int count = 0;
        const tc_status status =
            list_backend(BACKENDS[b], threads_available(), listener, devices, &count);
        if (status == TC_OUT_OF_MEMORY)
            return status;
        if (status != TC_OK)
            listener_tell(listener, "%s", tc_error_message());
        for (int i = 0; status == TC_OK && i < count; i++)
            found(context, &devices[i]);
    }
    return TC_OK;
}

static uint64_t tighter(uint64_t limit, uint64_t optional_limit) {
    return optional_limit && optional_limit < limit ? optional_limit : limit;
}

static tc_status create(const Backend *backend, tc_listener listener, tc_device **device) {
    TRY(ALLOCATE(*device, 1));
    **device = (tc_device){.backend = backend, .process = getpid(), .listener = listener};
    return TC_OK;
}

static void limit_traits(tc_device *device, uint64_t memory) {
    Traits *traits = &device->traits;
    const Trial *trial = &device->trial;
    traits->memory = tighter(traits->memory, memory);
    traits->largest_buffer = tighter(traits->largest_buffer, MOST_BUFFER_BYTES);
    traits->largest_buffer = tighter(traits->largest_buffer, trial->largest_buffer);
    traits->most_gangs =
        (int)tighter(traits->most_gangs,
                     traits->shares_warps ? (trial->most_gangs + 3) / 4 * 4 : trial->most_gangs);
    traits->scratch_floats = (int)tighter(traits->scratch_floats, trial->scratch_floats);
}

/* Readies a device that its backend has opened with that status, or else closes it. */
static tc_status finish_opening(tc_status status, uint64_t memory, tc_device **device) {
    if (status == TC_OK)
        limit_traits(*device, memory);
    if (status == TC_OK && (*device)->backend->may_have_gpu)
        status = self_test(*device);
    if (status != TC_OK) {
        tc_device_close(*device);
        *device = NULL;
    }
    return status;
}

/* Opens the device with that id, or the backend's best if the id is only its name. */
static tc_status open_on(const Backend *backend, const char *id, bool gpu_only,
                         const tc_device_options *options, const Trial *trial, tc_device **device) {
    tc_device_info devices[MOST_DEVICES];
    int count = 0;
    TRY(list_backend(backend, options->threads, options->listener, devices, &count));
    int index = 0;
    while (strchr(id, ':') && index < count && strcmp(devices[index].id, id) != 0)
        index++;
    if (index == count)
        return FAIL(TC_UNAVAILABLE, "there is no device %s here; the best of its kind is %s", id,
                    devices[0].id);
    if (gpu_only && !devices[index].is_gpu)
        return FAIL(TC_UNAVAILABLE, "%s has no GPU", backend->name);

    TRY(create(backend, options->listener, device));
    (*device)->info = devices[index];
    (*device)->trial = *trial;
    return finish_opening(backend->open(*device, index), options->memory, device);
}

static tc_status open_fastest(const tc_device_options *options, const Trial *trial,
                              tc_device **device) {
    const bool is_long =
        options->work <= 0 || options->work / options->threads > WORK_WORTH_A_DRIVER;
    const Backend *const *backend = BACKENDS;
    for (; (*backend)->may_have_gpu; backend++) {
        if (!is_long || !(*backend)->may_have_gpu())
            continue;
        const tc_status status = open_on(*backend, (*backend)->name, true, options, trial, device);
        if (status == TC_OK)
            return TC_OK;
        if (status != TC_UNAVAILABLE)
            listener_tell(options->listener, "passing over %s: %s", (*backend)->name,
                          tc_error_message());
    }
    return open_on(*backend, (*backend)->name, false, options, trial, device);
}

tc_status device_open(const tc_device_options *given, const Trial *trial, tc_device **device) {
    REQUIRE(device, "there is nowhere to put the device");
    *device = NULL;
    tc_device_options options = given ? *given : (tc_device_options){0};
    REQUIRE(options.threads >= 0 && options.threads <= MOST_THREADS,
            "the number of threads must be from 1 to %d", MOST_THREADS);
    if (!options.threads)
        options.threads = threads_available();
    if (!options.id || strcmp(options.id, "auto") == 0)
        return open_fastest(&options, trial, device);

    const Backend *backend = find_backend(options.id);
    REQUIRE(backend, "\"%s\" is not a device: use auto, simd, opencl or cuda", options.id);
    return open_on(backend, options.id, false, &options, trial, device);
}

tc_status device_borrow(const char *backend_name, void *queue, const tc_device_options *given,
                        tc_device **device) {
    REQUIRE(device, "there is nowhere to put the device");
    *device = NULL;
    const tc_device_options options = given ? *given : (tc_device_options){0};
    const Backend *backend = find_backend(backend_name);
    TRY(claim_driver(backend));
    TRY(create(backend, options.listener, device));
    return finish_opening(backend->borrow_queue(*device, queue), options.memory, device);
}

tc_status tc_device_open(const tc_device_options *options, tc_device **device) {
    return device_open(options, &(Trial){0}, device);
}

void tc_device_close(tc_device *device) {
    if (device)
        keepsakes_release(device);
    if (device && device->state && device_check_process(device) == TC_OK)
        device->backend->close(device);
    memory_free(device);
}

const tc_device_info *tc_device_describe(const tc_device *device) {
    return &device->info;
}

tc_status tc_device_wait(tc_device *device) {
    REQUIRE(device, "there is no device to wait for");
    TRY(device_check_process(device));
    return device->backend->wait(device);
}

uint64_t device_room(const tc_device *device) {
    return device->traits.memory - device->bytes_held;
}

uint64_t device_room_for_buffer(const tc_device *device) {
    return tighter(device_room(device), device->traits.largest_buffer);
}

size_t device_workspace_floats(const tc_device *device, size_t wanted) {
    const uint64_t bytes = tighter(device->traits.memory / 32, device->traits.largest_buffer / 2);
    return bytes / sizeof(float) < wanted ? (size_t)(bytes / sizeof(float)) : wanted;
}
