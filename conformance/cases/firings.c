/* Detectors' counts, which are exact and so also try the byte primitive; and the kernels that judge
 * a set of detectors. */
#include "reference/firings.h"

#include <string.h>

#include "harness/detectors.h"
#include "ops/firings.h"

/* ---- Counts ---- */

typedef enum Trap {
    NO_TRAP,
    EXTREME_SUMS, /* every tap passes, so each window reaches the greatest or least sum */
    ONE_TAP       /* the count is that of the pixels in one interval */
} Trap;

typedef struct Shape {
    int patches, side, detectors;
    Trap trap;
} Shape;

static void set_trap(tc_detector *detector, int index, Trap trap) {
    static const int thresholds[] = {111, -113, 112, -112, -128, 127, 127, -128};
    for (int i = 0; i < TC_DETECTOR_TAPS; i++)
        if (trap == EXTREME_SUMS)
            detector->taps[i] = (tc_tap){0, 255, index % 2 ? -7 : 7};
        else
            detector->taps[i].weight = (int8_t)(i == index % TC_DETECTOR_TAPS);
    detector->threshold = (int8_t)(trap == EXTREME_SUMS ? thresholds[index % 8] : 0);
}

static tc_status launch(Check *check, const Shape *shape, bool keeps_places, tc_patches *patches,
                        tc_detector **detectors, int **found) {
    static const char *const traps[] = {"", ", extreme sums", ", one tap"};
    check_describe(check, "%d detectors on %d patches of side %d%s", shape->detectors,
                   shape->patches, shape->side, traps[shape->trap]);
    const tc_device *device = check->device;
    *detectors = check_detectors(check, shape->detectors);
    for (int d = 0; shape->trap && d < shape->detectors; d++)
        set_trap(*detectors + d, d, shape->trap);
    *patches = (tc_patches){check_bytes(check, (size_t)shape->patches * shape->side * shape->side),
                            shape->patches, shape->side};

    const int bundles = divide_up(shape->patches, bundle_size(device));
    const size_t patch_words = bundles * bundle_words(device, shape->side);
    const size_t detector_words = (size_t)shape->detectors * DETECTOR_WORDS;
    uint32_t *packed = ARENA_NEW(&check->arena, uint32_t, patch_words);
    int *taps = ARENA_NEW(&check->arena, int, detector_words);
    firings_pack_patches(device, patches, packed);
    firings_pack_detectors(*detectors, shape->detectors, taps);
    const firings_args args = {shape->side, shape->detectors, bundles * bundle_size(device),
                               keeps_places};
    const size_t words =
        (size_t)shape->detectors *
        (keeps_places ? bundles * bundle_words(device, shape->side - 3) : (size_t)args.pitch);
    const Slice output = check_output(check, words);
    firings_add(&check->sequence, args, bundles, check_input_words(check, packed, patch_words),
                check_input_words(check, taps, detector_words), output);
    float *read;
    TRY(check_read(check, output, words, &read));
    *found = memcpy(ARENA_NEW(&check->arena, int, words), read, words * sizeof(int));
    return TC_OK;
}

static tc_status check_counts(Check *check, const void *given) {
    const Shape *shape = given;
    tc_patches patches;
    tc_detector *detectors;
    int *counts;
    TRY(launch(check, shape, false, &patches, &detectors, &counts));
    return check_firings(detectors, shape->detectors, &patches, counts,
                         round_up(shape->patches, bundle_size(check->device)), 1);
}

static tc_status check_places(Check *check, const void *given) {
    const Shape *shape = given;
    tc_patches patches;
    tc_detector *detectors;
    int *words;
    TRY(launch(check, shape, true, &patches, &detectors, &words));
    const int size = bundle_size(check->device);
    const int side = shape->side;
    const int windows = (side - 3) * (side - 3);
    for (int i = 0; i < shape->patches * shape->detectors * windows; i++) {
        const int window = i % windows;
        const int d = i / windows % shape->detectors;
        const int patch = i / windows / shape->detectors;
        const uint8_t *corner =
            patches.pixels + (patch * side + window / (side - 3)) * side + window % (side - 3);
        const int at = ((patch / size * shape->detectors + d) * windows + window) * size +
                       bundle_place(check->device, patch);
        if (((uint8_t *)words)[at] != reference_firings(&detectors[d], corner, 4, side))
            return FAIL(TC_BAD_DATA, "detector %d is wrong on window %d of patch %d", d, window,
                        patch);
    }
    return TC_OK;
}

static const Shape COUNT_SHAPES[] = {
    {5, 16, 1, NO_TRAP},      {129, 17, 3, NO_TRAP},     {64, 21, 5, NO_TRAP}, {70, 64, 8, NO_TRAP},
    {3, 70, 8, EXTREME_SUMS}, {1, 256, 2, EXTREME_SUMS}, {2, 256, 1, NO_TRAP}};
static const Shape BYTE_SHAPES[] = {{128, 16, 1, ONE_TAP}, {128, 16, 200, ONE_TAP}};
static const Shape PLACE_SHAPES[] = {{3, 16, 1, NO_TRAP}, {131, 35, 3, NO_TRAP}};

/* ---- Features ---- */

typedef struct Table {
    int rows, columns, lists, sets;
} Table;

static int *draw_ints(Check *check, size_t count, int bound) {
    int *values = ARENA_NEW(&check->arena, int, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (int)random_below(&check->random, bound);
    return values;
}

/* The last detector never fires. Slots are filled backwards, and the first is left alone. */
static tc_status check_roots(Check *check, const void *given) {
    const Table *shape = given;
    check_describe(check, "%d detectors on %d rows", shape->columns, shape->rows);
    const size_t pitch = shape->rows + 3;
    const size_t count = shape->columns;
    int *counts = draw_ints(check, count * pitch, 3722);
    memset(counts + (count - 1) * pitch, 0, pitch * sizeof *counts);
    int *slots = ARENA_NEW(&check->arena, int, count);
    double *features = check_filled(check, (count + 1) * pitch, NAN);
    double *moments = check_zeros(check, 2 * count);
    for (size_t d = 0; d < count; d++) {
        slots[d] = (int)(count - d);
        reference_roots(counts + d * pitch, shape->rows, features + slots[d] * pitch,
                        moments + 2 * d);
    }
    const Pool pool = {check_output(check, (count + 1) * pitch), shape->rows, (int)pitch};
    const Slice found = check_output(check, 2 * count);
    firings_add_roots(&check->sequence, pool, shape->columns,
                      check_input_words(check, counts, count * pitch),
                      check_input_words(check, slots, count), found);
    /* A lane sums a quarter of the rows at most, and the mean is about three deviations. */
    const double bound = (shape->rows / 4. + 32) * ROUNDING;
    TRY(check_expect(check, "moments", found, 2 * count,
                     (Expected){moments, .relative = bound, .nmse = 1e-11}));
    return check_expect(
        check, "features", pool.values, (count + 1) * pitch,
        (Expected){features, .relative = bound, .absolute = 4 * bound, .nmse = 1e-10});
}

static tc_status check_pick(Check *check, const void *given) {
    const Table *shape = given;
    check_describe(check, "%d lists of %d rows, %d sets of %d columns", shape->lists, shape->rows,
                   shape->sets, shape->columns);
    const int slot_count = 9;
    const int pitch = shape->rows + 1;
    const int lists = larger(shape->lists, 1);
    const double *values = check_uniform(check, (size_t)slot_count * pitch, -1, 1);
    const int *slots = draw_ints(check, (size_t)shape->sets * shape->columns, slot_count);
    const int *rows = draw_ints(check, (size_t)lists * shape->rows, shape->rows);
    const int cells = lists * shape->sets * shape->rows * shape->columns;
    double *expected = check_zeros(check, cells);
    for (int i = 0; i < cells; i++) {
        const int row = i / shape->columns % shape->rows;
        const int table = i / shape->columns / shape->rows;
        const int slot = slots[table % shape->sets * shape->columns + i % shape->columns];
        expected[i] = values[slot * pitch +
                             (shape->lists ? rows[table / shape->sets * shape->rows + row] : row)];
    }
    const Slice tables = check_output(check, cells);
    const Slice numbers =
        shape->lists ? check_input_words(check, rows, (size_t)lists * shape->rows) : (Slice){0};
    firings_add_pick(
        &check->sequence,
        (Pool){check_input(check, values, (size_t)slot_count * pitch), shape->rows, pitch},
        (Lists){numbers, lists, shape->rows},
        (Lists){check_input_words(check, slots, (size_t)shape->sets * shape->columns), shape->sets,
                shape->columns},
        tables);
    return check_expect(check, "tables", tables, cells, (Expected){.values = expected});
}

static const Table ROOT_SHAPES[] = {{37, 2, 0, 0}, {1, 1, 0, 0}, {4641, 5, 0, 0}};
static const Table PICK_SHAPES[] = {{33, 3, 2, 2},  {5, 8, 0, 1},    {1, 1, 1, 1},
                                    {300, 8, 3, 5}, {517, 63, 0, 2}, {130, 64, 1, 2}};

/* ---- Votes ---- */

typedef struct Poll {
    int maps, rows, classes, nodes;
    bool holds_out;
} Poll;

static tc_status check_vote(Check *check, const void *given) {
    const Poll *shape = given;
    check_describe(check, "%d maps of %d nodes, %d rows in %d classes", shape->maps, shape->nodes,
                   shape->rows, shape->classes);
    const int pitch = ballot_pitch(check->device, shape->nodes);
    int *bounds = ARENA_NEW(&check->arena, int, 4 * shape->classes);
    for (int c = 0, *own = bounds; c < shape->classes; c++, own += 4) {
        own[0] = c * shape->rows / shape->classes;
        own[3] = (c + 1) * shape->rows / shape->classes;
        own[1] = own[0] + (int)random_below(&check->random, own[3] - own[0]);
        own[2] = own[1] +
                 (shape->holds_out ? 1 + (int)random_below(&check->random, own[3] - own[1]) : 0);
    }
    const size_t table = (size_t)shape->nodes * pitch;
    const size_t cells = (size_t)shape->classes * pitch;
    const int *winners = draw_ints(check, (size_t)shape->maps * shape->rows, shape->nodes);
    Election election = {shape->classes, winners, bounds, check_uniform(check, table, 0, 1),
                         pitch,          0.125};
    double *shares = check_zeros(check, shape->maps * cells);
    double *scores = check_zeros(check, shape->maps);
    for (int map = 0; map < shape->maps; map++, election.winners += shape->rows)
        scores[map] = reference_vote(&election, shares + map * cells);

    const Ballot ballot = {1,
                           shape->maps,
                           shape->rows,
                           shape->classes,
                           shape->nodes,
                           (float)election.prior,
                           check_input_words(check, winners, (size_t)shape->maps * shape->rows),
                           check_input_words(check, bounds, (size_t)4 * shape->classes),
                           check_input(check, election.closeness, table)};
    const Slice found_shares = check_output(check, shape->maps * cells);
    const Slice found_scores = check_output(check, shape->maps);
    firings_add_vote(&check->sequence, &ballot, found_shares, found_scores);
    const double bound = (shape->rows / 2. + 64) * ROUNDING;
    TRY(check_expect(check, "shares", found_shares, shape->maps * cells,
                     (Expected){shares, .relative = bound}));
    return check_expect(check, "scores", found_scores, shape->maps,
                        (Expected){scores, .relative = bound});
}

static const Poll VOTE_SHAPES[] = {{2, 41, 2, 9, true},
                                   {1, 3, 3, 4, true},
                                   {1, 500, 2, 64, false},
                                   {5, 1999, 5, 64, true},
                                   {2, 700, 2, 169, true}};

const Case FIRINGS_CASES[] = {CASE("vi_add_outside", check_counts, BYTE_SHAPES, 1),
                              CASE("firings", check_counts, COUNT_SHAPES, 1),
                              CASE("firings-places", check_places, PLACE_SHAPES, 1),
                              CASE("roots", check_roots, ROOT_SHAPES, 2),
                              CASE("pick", check_pick, PICK_SHAPES, 3),
                              CASE("vote", check_vote, VOTE_SHAPES, 2),
                              {0}};
