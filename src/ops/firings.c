#include "ops/firings.h"

#include <stdlib.h>

#include "core/threads.h"
#include "kernels/pick.h"
#include "kernels/roots.h"
#include "kernels/vote.h"

enum {
    PIXELS_AT_ONCE = 128 /* of a bundle, so that what is being filled stays in the first cache */
};

_Static_assert(WINDOW_SIDE == TC_DETECTOR_SIDE && WINDOW_TAPS == TC_DETECTOR_TAPS &&
                   WINDOW_TAPS * TC_MOST_TAP_WEIGHT < 128,
               "a window's sum fits in seven bits");

static void pack_bundle(int lanes, const tc_patches *patches, size_t first, uint32_t *words) {
    const size_t area = (size_t)patches->side * patches->side;
    for (size_t start = 0; start < area; start += PIXELS_AT_ONCE) {
        const size_t end = start + PIXELS_AT_ONCE < area ? start + PIXELS_AT_ONCE : area;
        for (int lane = 0; lane < lanes; lane++) {
            const uint8_t *from[4];
            for (size_t byte = 0; byte < 4; byte++) {
                const size_t patch = first + byte * lanes + lane;
                from[byte] = patches->pixels + (patch < patches->count ? patch : first) * area;
            }
            for (size_t i = start; i < end; i++)
                words[i * lanes + lane] =
                    from[0][i] | from[1][i] << 8 | from[2][i] << 16 | (uint32_t)from[3][i] << 24;
        }
    }
}

void firings_pack_patches(const tc_device *device, const tc_patches *patches, uint32_t *words) {
    const int bundles = divide_up((int64_t)patches->count, bundle_size(device));
    const int threads = device->info.is_gpu ? threads_available() : device->info.threads;
    threads_prepare();
#pragma omp parallel for num_threads(smaller(threads, bundles)) if (threads > 1 && bundles > 1)
    for (int bundle = 0; bundle < bundles; bundle++)
        pack_bundle(device->traits.lanes, patches, (size_t)bundle * bundle_size(device),
                    words + bundle * bundle_words(device, patches->side));
}

void firings_pack_detectors(const tc_detector *detectors, int count, int *words) {
    for (const tc_detector *detector = detectors; detector < detectors + count; detector++) {
        int least = 0;
        int most = 0;
        for (const tc_tap *tap = detector->taps; tap < detector->taps + WINDOW_TAPS; tap++) {
            *words++ = tap->low | tap->high << 8 | (128 - tap->weight) << 16;
            least += smaller(tap->weight, 0);
            most += larger(tap->weight, 0);
        }
        /* A threshold beyond the sums that can occur would only overflow their bytes. */
        *words++ = 127 - larger(least - 1, smaller(detector->threshold, most)) + least + most;
    }
}

tc_status firings_check_detectors(const tc_detector *detectors, int count) {
    for (int d = 0; d < count; d++)
        for (const tc_tap *tap = detectors[d].taps; tap < detectors[d].taps + WINDOW_TAPS; tap++)
            REQUIRE(tap->low <= tap->high && abs(tap->weight) <= TC_MOST_TAP_WEIGHT,
                    "detector %d has a tap whose bounds cross or whose weight is beyond %d", d,
                    TC_MOST_TAP_WEIGHT);
    return TC_OK;
}

static double any_will_do(const tc_device *device, const Variant *variant, const void *job) {
    (void)device, (void)variant, (void)job;
    return 0;
}

void firings_add(Sequence *sequence, firings_args args, int bundles, Slice patches, Slice detectors,
                 Slice output) {
    const tc_device *device = sequence->device;
    const Variant *variant = grid_choose(device, &firings_kernel, any_will_do, NULL);
    const Grid grid = {variant, bundles * args.detectors,
                       FIRINGS_RANGE_FLOATS + grid_gangs(device, variant) * bundle_size(device)};
    LAUNCH(sequence, firings, grid, args, .patches = patches, .detectors = detectors,
           .output = output);
}

void firings_add_roots(Sequence *sequence, Pool pool, int detectors, Slice counts, Slice slots,
                       Slice moments) {
    const Variant *variant = roots_kernel.variants;
    const Grid grid = {variant, detectors,
                       grid_gangs(sequence->device, variant) * GROUP_SUM_FLOATS};
    const roots_args args = {pool.rows, pool.pitch};
    LAUNCH(sequence, roots, grid, args, .counts = counts, .slots = slots, .pool = pool.values,
           .moments = moments);
}

void firings_add_pick(Sequence *sequence, Pool pool, Lists rows, Lists sets, Slice tables) {
    const tc_device *device = sequence->device;
    const pick_args args = {rows.count,  sets.count, rows.length,
                            sets.length, pool.pitch, rows.numbers.buffer != NULL};
    const int stretches = divide_up(rows.length, PICK_BLOCKS * device->traits.lanes);
    LAUNCH(sequence, pick,
           grid_spread(device, pick_kernel.variants,
                       args.lists * args.sets * stretches * args.columns),
           args, .pool = pool.values, .slots = sets.numbers, .rows = rows.numbers,
           .tables = tables);
}

void firings_add_vote(Sequence *sequence, const Ballot *ballot, Slice shares, Slice scores) {
    const tc_device *device = sequence->device;
    const Variant *variant = vote_kernel.variants;
    const Grid grid = {variant, ballot->folds * ballot->maps,
                       grid_gangs(device, variant) *
                           larger(device->traits.lanes, GROUP_SUM_FLOATS)};
    const vote_args args = {ballot->rows, ballot->classes, ballot_pitch(device, ballot->nodes),
                            ballot->maps, ballot->prior};
    LAUNCH(sequence, vote, grid, args, .winners = ballot->winners, .bounds = ballot->bounds,
           .closeness = ballot->closeness, .shares = shares, .scores = scores);
}
