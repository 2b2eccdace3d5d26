#include "detect/counter.h"

#include <math.h>

#include "core/memory.h"
#include "device/keepsakes.h"

enum {
    STAGING_WORDS = 1 << 20,
    MOST_AT_ONCE = TC_MOST_DETECTOR_SETS * TC_MOST_DETECTORS
};

tc_status counter_check_patches(const tc_patches *patches) {
    REQUIRE(patches->side >= TC_LEAST_PATCH_SIDE && patches->side <= TC_MOST_PATCH_SIDE,
            "a patch's side is from %d to %d pixels, not %d", TC_LEAST_PATCH_SIDE,
            TC_MOST_PATCH_SIDE, patches->side);
    if (patches->count > TC_MOST_PATCHES)
        return FAIL(TC_TOO_LARGE, "%zu patches are more than the limit of %d", patches->count,
                    TC_MOST_PATCHES);
    return TC_OK;
}

static int bundles_staged(const Counter *counter) {
    const size_t words = bundle_words(counter->store.device, counter->host.side);
    return smaller(divide_up(STAGING_WORDS, (int64_t)words), counter->bundles);
}

/* Puts bundles at the start of the device's buffer. */
static tc_status load(const Counter *counter, int first, int count) {
    const tc_device *device = counter->store.device;
    const tc_patches *host = &counter->host;
    const size_t words = bundle_words(device, host->side);
    for (int done = 0; done < count; done += bundles_staged(counter)) {
        const int bundles = smaller(bundles_staged(counter), count - done);
        const size_t patch = (size_t)(first + done) * bundle_size(device);
        const tc_patches piece = {
            host->pixels + patch * host->side * host->side,
            smaller(bundles * bundle_size(device), (int)(host->count - patch)), host->side};
        firings_pack_patches(device, &piece, counter->staging);
        TRY(slice_write(slice_after(counter->patches, done * words), counter->staging,
                        bundles * words));
    }
    return TC_OK;
}

tc_status counter_start(Counter *counter, tc_device *device, const tc_patches *patches,
                        int most_detectors, bool counts_again) {
    const int bundles = divide_up((int64_t)patches->count, bundle_size(device));
    const size_t words = bundle_words(device, patches->side);
    *counter = (Counter){.store = {.device = device},
                         .host = *patches,
                         .bundles = bundles,
                         .pitch = bundles * bundle_size(device)};
    counter->detectors = store_floats(&counter->store, (size_t)most_detectors * DETECTOR_WORDS);
    counter->counts = store_floats(&counter->store, (size_t)most_detectors * counter->pitch);
    const double room = fmin((double)device_room_for_buffer(device) / 2 / sizeof(int), 0x1p29);
    const int wanted = counts_again ? bundles : bundles_staged(counter);
    counter->bundles_a_load = larger((int)fmin(room / (double)words, wanted), 1);
    counter->patches = store_floats(&counter->store, counter->bundles_a_load * words);
    TRY(counter->store.status);
    TRY(ALLOCATE(counter->staging, bundles_staged(counter) * words));
    return counter_is_resident(counter) ? load(counter, 0, bundles) : TC_OK;
}

void counter_release(Counter *counter) {
    store_release(&counter->store);
    memory_free(counter->staging);
}

tc_status counter_run(Counter *counter, const tc_detector *detectors, int count) {
    tc_device *device = counter->store.device;
    AUTO_FREE int *words = NULL;
    TRY(ALLOCATE(words, (size_t)count * DETECTOR_WORDS));
    firings_pack_detectors(detectors, count, words);
    TRY(slice_write(counter->detectors, words, (size_t)count * DETECTOR_WORDS));

    const firings_args args = {
        .side = counter->host.side, .detectors = count, .pitch = counter->pitch};
    for (int first = 0; first < counter->bundles; first += counter->bundles_a_load) {
        const int bundles = smaller(counter->bundles_a_load, counter->bundles - first);
        if (!counter_is_resident(counter))
            TRY(load(counter, first, bundles));
        Sequence sequence = {.device = device};
        firings_add(&sequence, args, bundles, counter->patches, counter->detectors,
                    slice_after(counter->counts, (size_t)first * bundle_size(device)));
        TRY(sequence_run_like_before(&sequence));
    }
    return TC_OK;
}

tc_status tc_count_firings(tc_device *device, const tc_detector *detectors, int detector_count,
                           const tc_patches *patches, int *counts) {
    REQUIRE(detector_count >= 1 && detector_count <= MOST_AT_ONCE,
            "1 to %d detectors can be counted at once", MOST_AT_ONCE);
    TRY(firings_check_detectors(detectors, detector_count));
    TRY(counter_check_patches(patches));
    if (patches->count == 0)
        return TC_OK;
    __attribute__((cleanup(counter_release))) Counter counter = {0};
    TRY(counter_start(&counter, device, patches, detector_count, false));
    TRY(counter_run(&counter, detectors, detector_count));
    for (size_t d = 0; d < (size_t)detector_count; d++)
        TRY(slice_read(slice_after(counter.counts, d * counter.pitch), counts + d * patches->count,
                       patches->count));
    return TC_OK;
}
