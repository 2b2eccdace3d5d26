#include "detect/finder.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/names.h"
#include "detect/counter.h"
#include "metrics/classes.h"
#include "ops/nearest.h"
#include "pixels/ct_window.h"

enum {
    USUAL_DETECTORS = 8,
    USUAL_SIDE = 64,
    USUAL_MAP_SIDE = 8,
    ROWS_AT_ONCE = 1 << 13
};

static tc_status complete_design(tc_finder_design *design) {
    design->detectors = design->detectors ? design->detectors : USUAL_DETECTORS;
    design->side = design->side ? design->side : USUAL_SIDE;
    design->span = design->span ? design->span : design->side;
    design->map_side = design->map_side ? design->map_side : USUAL_MAP_SIDE;
    REQUIRE(design->detectors >= 1 && design->detectors <= TC_MOST_DETECTORS,
            "a set has 1 to %d detectors, not %d", TC_MOST_DETECTORS, design->detectors);
    TRY(counter_check_patches(&(tc_patches){.side = design->side}));
    REQUIRE(design->span >= 1 && design->span <= TC_MAX_SIDE, "a patch spans 1 to %d pixels",
            TC_MAX_SIDE);
    REQUIRE(design->map_side >= 2 && design->map_side <= TC_MOST_FINDER_MAP_SIDE,
            "the map's side is from 2 to %d nodes, not %d", TC_MOST_FINDER_MAP_SIDE,
            design->map_side);
    return ct_window_check(design->window);
}

static tc_status furnish(tc_finder *finder, const char *const *classes, int count) {
    tc_finder_info *info = &finder->info;
    const tc_finder_design *design = &info->design;
    TRY(complete_design(&info->design));
    REQUIRE(count >= 2, "a finder has two classes or more");
    if (count > TC_MOST_FINDER_CLASSES)
        return FAIL(TC_TOO_LARGE, "%d classes are more than the limit of %d", count,
                    TC_MOST_FINDER_CLASSES);
    for (int i = 0; i < count; i++)
        REQUIRE(names_find(classes, i, classes[i]) < 0, "two classes are named %s", classes[i]);
    TRY(names_copy(classes, count, &finder->classes));
    TRY(ALLOCATE(finder->parents, (size_t)PARENTS * design->detectors));
    TRY(ALLOCATE(finder->moments, (size_t)2 * design->detectors));
    TRY(ALLOCATE(finder->codebook, (size_t)finder_nodes(finder) * design->detectors));
    TRY(ALLOCATE(finder->shares, (size_t)finder_nodes(finder) * count));
    info->fit = (tc_fit){design->side, design->side, 1, ct_window_ends(design->window)};
    info->classes = finder->classes;
    info->class_count = count;
    info->positive = classes_guess_positive(classes, count);
    info->detectors = finder->parents;
    return TC_OK;
}

tc_status tc_finder_create(const tc_finder_design *design, const char *const *classes, int count,
                           tc_finder **finder) {
    TRY(ALLOCATE(*finder, 1));
    if (design)
        (*finder)->info.design = *design;
    return finder_keep_if_ok(furnish(*finder, classes, count), finder);
}

tc_status finder_keep_if_ok(tc_status status, tc_finder **finder) {
    if (status != TC_OK) {
        tc_finder_destroy(*finder);
        *finder = NULL;
    }
    return status;
}

void tc_finder_destroy(tc_finder *finder) {
    if (!finder)
        return;
    memory_free(finder->classes);
    memory_free(finder->parents);
    memory_free(finder->moments);
    memory_free(finder->codebook);
    memory_free(finder->shares);
    memory_free(finder);
}

const tc_finder_info *tc_finder_describe(const tc_finder *finder) {
    return &finder->info;
}

tc_status tc_finder_find(const tc_finder *finder, const char *name, int *index) {
    return classes_find(finder->info.classes, finder->info.class_count, name, index);
}

tc_status tc_finder_set_positive(tc_finder *finder, const char *name) {
    int index;
    TRY(tc_finder_find(finder, name, &index));
    finder->info.positive = index;
    return TC_OK;
}

/* A tap takes about as long as a multiply-add: it is three instructions, on four times the lanes.
 */
double tc_finder_work(const tc_finder *finder, double count) {
    const tc_finder_design *design = &finder->info.design;
    return count * design->side * design->side * design->detectors * TC_DETECTOR_TAPS;
}

/* ---- Predicting ---- */

tc_status finder_check_map(const tc_finder *finder) {
    if (!finder->info.has_map)
        return FAIL(TC_BAD_DATA, "the model has no map: its evolution must first be resumed");
    return TC_OK;
}

static void make_features(const tc_finder *finder, const int *counts, size_t pitch, size_t rows,
                          float *features) {
    const size_t detectors = finder->info.design.detectors;
    for (size_t d = 0; d < detectors; d++) {
        const float mean = finder->moments[2 * d];
        const float scale = finder->moments[2 * d + 1];
        for (size_t row = 0; row < rows; row++)
            features[row * detectors + d] = (sqrtf((float)counts[d * pitch + row]) - mean) * scale;
    }
}

tc_status finder_map(const tc_finder *finder, tc_device *device, const int *counts, size_t rows,
                     int *nodes) {
    const int columns = finder->info.design.detectors;
    const size_t room = rows < ROWS_AT_ONCE ? rows : ROWS_AT_ONCE;
    __attribute__((cleanup(store_release))) Store store = {.device = device};
    Contest contest = {.nodes = finder_nodes(finder),
                       .columns = columns,
                       .data = {store_floats(&store, room * columns), columns}};
    contest.codebook = store_copy(&store, finder->codebook, (size_t)contest.nodes * columns);
    const Slice winners = store_floats(&store, room);
    TRY(store.status);
    AUTO_FREE float *features = NULL;
    TRY(ALLOCATE(features, room * columns));

    for (size_t first = 0; first < rows; first += room) {
        contest.rows = (int)(rows - first < room ? rows - first : room);
        make_features(finder, counts + first, rows, contest.rows, features);
        TRY(slice_write(contest.data.slice, features, (size_t)contest.rows * columns));
        Sequence sequence = {.device = device};
        nearest_add_search(&sequence, &contest, TC_METRIC_EUCLIDEAN, (Ranks){.winners = winners});
        TRY(sequence_run_once(&sequence));
        TRY(slice_read(winners, nodes + first, contest.rows));
    }
    return TC_OK;
}

tc_status tc_finder_predict(const tc_finder *finder, tc_device *device, const tc_patches *patches,
                            double *probabilities, int *labels) {
    const tc_finder_info *info = &finder->info;
    TRY(finder_check_map(finder));
    TRY(counter_check_patches(patches));
    REQUIRE(patches->side == info->design.side, "the model takes patches of side %d, not %d",
            info->design.side, patches->side);
    if (patches->count == 0)
        return TC_OK;
    AUTO_FREE int *counts = NULL;
    TRY(ALLOCATE(counts, patches->count * info->design.detectors));
    TRY(tc_count_firings(device, info->detectors, info->design.detectors, patches, counts));
    TRY(finder_map(finder, device, counts, patches->count, labels));
    for (size_t i = 0; i < patches->count; i++, probabilities += info->class_count) {
        const int node = labels[i];
        labels[i] = 0;
        for (int c = 0; c < info->class_count; c++) {
            probabilities[c] = finder->shares[c * finder_nodes(finder) + node];
            labels[i] = probabilities[c] > probabilities[labels[i]] ? c : labels[i];
        }
    }
    return TC_OK;
}
