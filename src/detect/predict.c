#include "detect/predict.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "detect/counter.h"
#include "detect/levels.h"
#include "ops/nearest.h"

enum {
    ROWS_AT_ONCE = 1 << 13,
    PIXELS_AT_ONCE = 1 << 23
};

tc_status finder_check_voters(const tc_finder *finder) {
    if (finder->info.voters == 0)
        return FAIL(TC_BAD_DATA, "the model has no map: its evolution must first be resumed");
    return TC_OK;
}

static void make_features(const float *moments, size_t detectors, const int *counts, size_t pitch,
                          size_t rows, float *features) {
    for (size_t d = 0; d < detectors; d++) {
        const float mean = moments[2 * d];
        const float scale = moments[2 * d + 1];
        for (size_t row = 0; row < rows; row++)
            features[row * detectors + d] = (sqrtf((float)counts[d * pitch + row]) - mean) * scale;
    }
}

tc_status member_find_nodes(const tc_finder *finder, const Member *member, tc_device *device,
                            const int *counts, size_t rows, int *nodes) {
    const int columns = finder->info.design.detectors;
    const size_t room = rows < ROWS_AT_ONCE ? rows : ROWS_AT_ONCE;
    __attribute__((cleanup(store_release))) Store store = {.device = device};
    Contest contest = {.nodes = finder_nodes(finder),
                       .columns = columns,
                       .data = {store_floats(&store, room * columns), columns}};
    contest.codebook = store_copy(&store, member->codebook, (size_t)contest.nodes * columns);
    const Slice winners = store_floats(&store, room);
    TRY(store.status);
    AUTO_FREE float *features = NULL;
    TRY(ALLOCATE(features, room * columns));

    for (size_t first = 0; first < rows; first += room) {
        contest.rows = (int)(rows - first < room ? rows - first : room);
        make_features(member->moments, columns, counts + first, rows, contest.rows, features);
        TRY(slice_write(contest.data.slice, features, (size_t)contest.rows * columns));
        Sequence sequence = {.device = device};
        nearest_add_search(&sequence, &contest, TC_METRIC_EUCLIDEAN, (Ranks){.winners = winners});
        TRY(sequence_run_once(&sequence));
        TRY(slice_read(winners, nodes + first, contest.rows));
    }
    return TC_OK;
}

/* Adds the shares of the sets that see patches this way. They are counted together. */
static tc_status add_votes(const tc_finder *finder, tc_device *device, const tc_patches *patches,
                           bool are_levelled, double *votes) {
    const tc_finder_info *info = &finder->info;
    const size_t size = info->design.detectors;
    AUTO_FREE tc_detector *detectors = NULL;
    TRY(ALLOCATE(detectors, info->design.sets * size));
    Member voters[TC_MOST_DETECTOR_SETS];
    size_t voter_count = 0;
    for (int i = 0; i < info->design.sets; i++)
        if (info->sets[i].has_map && info->sets[i].is_levelled == are_levelled) {
            memcpy(detectors + voter_count * size, info->sets[i].detectors,
                   size * sizeof *detectors);
            voters[voter_count++] = finder_member(finder, i);
        }
    if (voter_count == 0)
        return TC_OK;

    AUTO_FREE int *counts = NULL;
    AUTO_FREE int *nodes = NULL;
    TRY(ALLOCATE(counts, voter_count * size * patches->count));
    TRY(ALLOCATE(nodes, patches->count));
    TRY(tc_count_firings(device, detectors, (int)(voter_count * size), patches, counts));
    for (size_t v = 0; v < voter_count; v++) {
        TRY(member_find_nodes(finder, &voters[v], device, counts + v * size * patches->count,
                              patches->count, nodes));
        for (size_t i = 0; i < patches->count; i++)
            for (int c = 0; c < info->class_count; c++)
                votes[i * info->class_count + c] +=
                    voters[v].shares[c * finder_nodes(finder) + nodes[i]];
    }
    return TC_OK;
}

static tc_status vote(const tc_finder *finder, tc_device *device, tc_patches patches,
                      double *votes) {
    const size_t area = (size_t)patches.side * patches.side;
    memset(votes, 0, patches.count * finder->info.class_count * sizeof *votes);
    TRY(add_votes(finder, device, &patches, false, votes));
    AUTO_FREE uint8_t *levelled = NULL;
    TRY(ALLOCATE(levelled, patches.count * area));
    for (size_t i = 0; i < patches.count; i++)
        level_patch(patches.pixels + i * area, patches.side, levelled + i * area);
    patches.pixels = levelled;
    return add_votes(finder, device, &patches, true, votes);
}

tc_status tc_finder_predict(const tc_finder *finder, tc_device *device, const tc_patches *patches,
                            double *probabilities, int *labels) {
    const tc_finder_info *info = &finder->info;
    TRY(finder_check_voters(finder));
    TRY(counter_check_patches(patches));
    REQUIRE(patches->side == info->design.side, "the model takes patches of side %d, not %d",
            info->design.side, patches->side);
    const size_t area = (size_t)patches->side * patches->side;
    const int batch = smaller(PIXELS_AT_ONCE / (int)area, ROWS_AT_ONCE);
    for (size_t first = 0; first < patches->count; first += batch) {
        const tc_patches some = {patches->pixels + first * area,
                                 smaller(batch, (int)(patches->count - first)), patches->side};
        TRY(vote(finder, device, some, probabilities + first * info->class_count));
    }
    for (size_t i = 0; i < patches->count; i++, probabilities += info->class_count) {
        labels[i] = 0;
        for (int c = 0; c < info->class_count; c++) {
            probabilities[c] /= info->voters;
            labels[i] = probabilities[c] > probabilities[labels[i]] ? c : labels[i];
        }
    }
    return TC_OK;
}
