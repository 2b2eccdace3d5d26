#include "detect/course.h"

#include <string.h>

#include "core/hash.h"
#include "core/memory.h"
#include "detect/finder.h"
#include "device/grid.h"

/* Patients differ in how much contrast agent has arrived, and scanners in their noise. */
enum {
    UNENHANCED = 135, /* soft tissue's grey, in the usual window; the agent lifts organs above it */
    LEAST_UPTAKE = 70, /* per cent of that lift */
    MOST_UPTAKE = 160,
    MOST_GAIN = 10, /* per cent, either way */
    MOST_OFFSET = 5,
    MOST_NOISE = 20
};

typedef int Tallies[TC_MOST_FINDER_CLASSES][FOLDS];

/* ---- Folds ---- */

static void tally(const tc_patch_set *set, const uint8_t *folds, Tallies tallies) {
    memset(tallies, 0, sizeof(Tallies));
    for (size_t i = 0; i < set->patches.count; i++)
        tallies[set->labels[i]][folds[i]]++;
}

static int class_size(const int tallies[FOLDS]) {
    int size = 0;
    for (int fold = 0; fold < FOLDS; fold++)
        size += tallies[fold];
    return size;
}

/* A class that one fold holds whole, so that no map that is scored on it has seen it; or -1. */
static int undivided_class(Tallies tallies, int classes) {
    for (int c = 0; c < classes; c++)
        for (int fold = 0; fold < FOLDS; fold++)
            if (tallies[c][fold] == class_size(tallies[c]))
                return c;
    return -1;
}

/* One patient's patches are usually listed together, so runs are the next best thing to groups. */
static void deal_runs(const tc_patch_set *set, uint8_t *folds) {
    size_t sizes[TC_MOST_FINDER_CLASSES] = {0};
    size_t seen[TC_MOST_FINDER_CLASSES] = {0};
    for (size_t i = 0; i < set->patches.count; i++)
        sizes[set->labels[i]]++;
    for (size_t i = 0; i < set->patches.count; i++)
        folds[i] = (uint8_t)(seen[set->labels[i]]++ * FOLDS / sizes[set->labels[i]]);
}

/* Each group in turn goes to the fold that has the fewest patches of its class. */
static tc_status deal_groups(const tc_patch_set *set, Random *random, uint8_t *folds) {
    const size_t count = set->patches.count;
    AUTO_FREE size_t *order = NULL;
    AUTO_FREE struct { int size, label, fold; } *groups = NULL;
    TRY(ALLOCATE(order, count));
    TRY(ALLOCATE(groups, count));
    for (size_t i = 0; i < count; i++) {
        REQUIRE(set->groups[i] < count, "patch %zu has a group out of range", i);
        order[i] = i;
        groups[set->groups[i]].size++;
        groups[set->groups[i]].label = set->labels[i];
    }
    random_shuffle(random, order, count);
    Tallies tallies = {{0}};
    for (size_t i = 0; i < count; i++) {
        int *own = tallies[groups[order[i]].label];
        int emptiest = 0;
        for (int fold = 1; fold < FOLDS; fold++)
            emptiest = own[fold] < own[emptiest] ? fold : emptiest;
        groups[order[i]].fold = emptiest;
        own[emptiest] += groups[order[i]].size;
    }
    for (size_t i = 0; i < count; i++)
        folds[i] = (uint8_t)groups[set->groups[i]].fold;
    return TC_OK;
}

static tc_status deal(const tc_finder_info *info, const tc_patch_set *set, Random *random,
                      tc_listener listener, uint8_t *folds, Tallies tallies) {
    for (size_t i = 0; i < set->patches.count; i++)
        REQUIRE(set->labels[i] >= 0 && set->labels[i] < info->class_count,
                "patch %zu has a label out of range", i);
    deal_runs(set, folds);
    tally(set, folds, tallies);
    int lonely = undivided_class(tallies, info->class_count);
    if (lonely >= 0)
        return FAIL(TC_BAD_DATA, "class %s needs at least two patches", info->classes[lonely]);
    if (!set->groups)
        return TC_OK;

    TRY(deal_groups(set, random, folds));
    tally(set, folds, tallies);
    lonely = undivided_class(tallies, info->class_count);
    if (lonely < 0)
        return TC_OK;
    listener_tell(listener,
                  "class %s has too few groups to hold one out, so groups are divided and the "
                  "fitness may flatter the detectors",
                  info->classes[lonely]);
    deal_runs(set, folds);
    tally(set, folds, tallies);
    return TC_OK;
}

/* Sets the bounds, and turns each tally into the first row of its class and fold. */
static void lay_out(Course *course, Tallies tallies, int copies) {
    for (int c = 0; c < course->classes; c++) {
        const int start = course->rows;
        const int end = start + class_size(tallies[c]) * copies;
        for (int fold = 0; fold < FOLDS; fold++) {
            const int first = course->rows;
            course->rows += tallies[c][fold] * copies;
            course->bounds[fold * course->classes + c] = (Bounds){start, first, course->rows, end};
            tallies[c][fold] = first;
        }
        course->bounds[NO_FOLD * course->classes + c] = (Bounds){start, end, end, end};
    }
}

/* ---- Copies ---- */

static int either_way(Random *random, int most) {
    return (int)random_below(random, 2 * most + 1) - most;
}

/* Mirrors and turns the patch, and changes its greys. What the window clipped stays clipped. */
static void vary(const uint8_t *patch, int side, Random *random, uint8_t *copy) {
    const int gain = 100 + either_way(random, MOST_GAIN);
    const int uptake = LEAST_UPTAKE + (int)random_below(random, MOST_UPTAKE - LEAST_UPTAKE + 1);
    const int offset = either_way(random, MOST_OFFSET);
    const int noise = (int)random_below(random, MOST_NOISE + 1);
    const uint32_t turn = random_word(random) & 7;
    const uint64_t key = (uint64_t)random_word(random) << 32;
    const int across = (turn & 1 ? -1 : 1) * (turn & 4 ? side : 1);
    const int down = (turn & 2 ? -1 : 1) * (turn & 4 ? 1 : side);
    patch -= (smaller(across, 0) + smaller(down, 0)) * (side - 1);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            const int grey = patch[y * down + x * across];
            const int speck = (int)((hash_mix(key + y * side + x) >> 48) * (2 * noise + 1) >> 16);
            const int lifted = grey + larger(grey - UNENHANCED, 0) * (uptake - 100) / 100;
            const int varied = lifted * gain / 100 + offset + speck - noise;
            const bool is_clipped = grey == 0 || grey == UINT8_MAX;
            *copy++ = (uint8_t)(is_clipped ? grey : larger(0, smaller(varied, UINT8_MAX)));
        }
}

tc_status course_plan(const tc_finder *finder, const tc_patch_set *set,
                      const tc_evolution *evolution, Course *course, uint8_t **pixels) {
    const tc_patches *patches = &set->patches;
    const size_t area = (size_t)patches->side * patches->side;
    Random random;
    random_seed(&random, evolution->seed);
    AUTO_FREE uint8_t *folds = NULL;
    TRY(ALLOCATE(folds, patches->count));
    Tallies next_rows;
    TRY(deal(&finder->info, set, &random, evolution->listener, folds, next_rows));
    *course = (Course){.classes = finder->info.class_count};
    lay_out(course, next_rows, evolution->copies);

    *pixels = memory_zeroed(course->rows, area);
    if (!*pixels)
        return TC_OUT_OF_MEMORY;
    for (size_t i = 0; i < patches->count; i++)
        for (int copy = 0; copy < evolution->copies; copy++) {
            uint8_t *row = *pixels + next_rows[set->labels[i]][folds[i]]++ * area;
            if (evolution->is_plain)
                memcpy(row, patches->pixels + i * area, area);
            else
                vary(patches->pixels + i * area, patches->side, &random, row);
        }
    return TC_OK;
}

void course_sample(const Course *course, int fold, Random *random, int count, int *rows) {
    for (int i = 0; i < count; i++) {
        const Bounds *bounds = &course->bounds[fold * course->classes + i % course->classes];
        const int held = bounds->held_end - bounds->held_start;
        const int row =
            bounds->start + (int)random_below(random, bounds->end - bounds->start - held);
        rows[i] = row < bounds->held_start ? row : row + held;
    }
}
