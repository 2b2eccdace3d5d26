#include "detect/course.h"

#include <string.h>

#include "core/memory.h"
#include "detect/levels.h"
#include "device/grid.h"

/* Patients differ in how much contrast agent has arrived, and scanners in their noise. */
enum {
    UNENHANCED = 135, /* soft tissue's grey, in the usual window; the agent lifts organs above it */
    LEAST_UPTAKE = 70, /* per cent of that lift */
    MOST_UPTAKE = 160,
    MOST_GAIN = 10, /* per cent, either way */
    MOST_OFFSET = 5,
    MOST_NOISE = 20,
    NOISE_STARTS = 1 << 14 /* places in one run of random bytes where a copy's noise may begin */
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

/* Mirrors and turns the patch, in one of the eight ways. */
static void turn(const uint8_t *patch, int side, uint32_t way, uint8_t *restrict copy) {
    const int across = (way & 1 ? -1 : 1) * (way & 4 ? side : 1);
    const int down = (way & 2 ? -1 : 1) * (way & 4 ? 1 : side);
    patch -= (smaller(across, 0) + smaller(down, 0)) * (side - 1);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            *copy++ = patch[y * down + x * across];
}

/* What the window clipped stays clipped. All fits in 16 bits, where the loop vectorises best. */
static void change_greys(uint8_t *restrict pixels, size_t area, const uint8_t *specks,
                         Random *random) {
    const uint8_t gain = (uint8_t)(100 + either_way(random, MOST_GAIN));
    const uint8_t uptake =
        (uint8_t)(LEAST_UPTAKE + random_below(random, MOST_UPTAKE - LEAST_UPTAKE + 1));
    const int noise = (int)random_below(random, MOST_NOISE + 1);
    const uint8_t spread = (uint8_t)(2 * noise + 1);
    const int16_t offset = (int16_t)(either_way(random, MOST_OFFSET) - noise);
    specks += random_below(random, NOISE_STARTS);
    for (size_t i = 0; i < area; i++) {
        const uint8_t grey = pixels[i];
        const uint8_t base = grey < UNENHANCED ? grey : UNENHANCED;
        const uint16_t lifted = base + (uint16_t)((grey - base) * uptake) / 100;
        const int16_t varied = (int16_t)((uint16_t)(lifted * gain) / 100 + offset +
                                         (uint16_t)(specks[i] * spread) / 256);
        const uint8_t kept = varied < 0 ? 0 : varied > UINT8_MAX ? UINT8_MAX : (uint8_t)varied;
        pixels[i] = grey == 0 || grey == UINT8_MAX ? grey : kept;
    }
}

static void make_copy(const Syllabus *syllabus, size_t patch, const uint8_t *specks, Random *random,
                      uint8_t *copy) {
    const int side = syllabus->set->patches.side;
    const size_t area = (size_t)side * side;
    turn(syllabus->set->patches.pixels + patch * area, side,
         syllabus->is_plain ? 0 : random_word(random), copy);
    if (!syllabus->is_plain)
        change_greys(copy, area, specks, random);
    if (syllabus->is_levelled)
        level_patch(copy, side, copy);
}

tc_status course_plan(const Syllabus *syllabus, Course *course, uint8_t **pixels) {
    const tc_patch_set *set = syllabus->set;
    const size_t area = (size_t)set->patches.side * set->patches.side;
    Random random;
    random_seed(&random, syllabus->seed);
    AUTO_FREE uint8_t *folds = NULL;
    TRY(ALLOCATE(folds, set->patches.count));
    Tallies next_rows;
    TRY(deal(syllabus->info, set, &random, syllabus->listener, folds, next_rows));
    *course = (Course){.classes = syllabus->info->class_count};
    lay_out(course, next_rows, syllabus->copies);

    AUTO_FREE uint8_t *specks = NULL;
    TRY(ALLOCATE(specks, NOISE_STARTS + area));
    for (size_t i = 0; i < NOISE_STARTS + area; i++)
        specks[i] = (uint8_t)random_word(&random);
    *pixels = memory_zeroed(course->rows, area);
    if (!*pixels)
        return TC_OUT_OF_MEMORY;
    for (size_t i = 0; i < set->patches.count; i++)
        for (int copy = 0; copy < syllabus->copies; copy++)
            make_copy(syllabus, i, specks, &random,
                      *pixels + next_rows[set->labels[i]][folds[i]]++ * area);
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
