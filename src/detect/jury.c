#include "detect/jury.h"

#include <math.h>

#include "core/hash.h"
#include "core/memory.h"
#include "ops/kohonen.h"

enum {
    MOST_EPOCHS = 16,
    MOST_DRAWS_A_ROW = 4,
    MOST_SAMPLES = 1 << 14 /* or a large map's time would grow with the square of its nodes */
};

/* How maps are trained: on so many rows a node, for the folds named. */
typedef struct Lessons {
    int first_fold, folds, rows_a_node, epochs;
} Lessons;

static const Lessons QUICK = {0, FOLDS, 6, 3};
static const Lessons THOROUGH = {NO_FOLD, 1, 256, MOST_EPOCHS};

static const float last_radius = 1.5F;    /* reaches the eight neighbours */
static const float vote_deviation = 0.6F; /* of the Gaussian that spreads a vote, in nodes */
static const float prior_votes = 0.05F;   /* of a class's one vote, shared among all nodes */

static int nodes_of(const Jury *jury) {
    return jury->design.map_side * jury->design.map_side;
}

static Slice store_ints(Store *store, const void *ints, size_t count) {
    return store_copy(store, ints, count);
}

/* ---- Hearings ---- */

static void hearing_release(Hearing *hearing) {
    sequence_clear(&hearing->sequence);
    store_release(&hearing->store);
    hearing->sets = 0;
}

/* The same rows for every set and generation, so that fitnesses can be compared. */
static tc_status draw_rows(Jury *jury, const Lessons *lessons, int length, Lists *lists) {
    AUTO_FREE int *rows = NULL;
    TRY(ALLOCATE(rows, (size_t)lessons->folds * length));
    Random random;
    random_seed(&random, hash_mix(jury->seed + length));
    for (int i = 0; i < lessons->folds; i++)
        course_sample(&jury->course, lessons->first_fold + i, &random, length, rows + i * length);
    Store *store = &jury->hearing.store;
    *lists =
        (Lists){store_ints(store, rows, (size_t)lessons->folds * length), lessons->folds, length};
    return store->status;
}

static tc_status add_training(Jury *jury, const Lessons *lessons, Lists sets) {
    Hearing *hearing = &jury->hearing;
    Store *store = &hearing->store;
    const int side = jury->design.map_side;
    Lists starts;
    Lists samples;
    TRY(draw_rows(jury, lessons, nodes_of(jury), &starts));
    const int useful = smaller(MOST_DRAWS_A_ROW * jury->course.rows, MOST_SAMPLES);
    TRY(draw_rows(jury, lessons, smaller(nodes_of(jury) * lessons->rows_a_node, useful), &samples));
    const int maps = lessons->folds * sets.count;
    const Contest contest = {
        .rows = samples.length,
        .nodes = nodes_of(jury),
        .columns = sets.length,
        .maps = maps,
        .full_stack = lessons->folds * jury->most_sets,
        .data = {store_floats(store, (size_t)maps * samples.length * sets.length), sets.length},
        .data_step = samples.length * sets.length,
        .codebook = hearing->codebooks};
    const Slice winners = store_floats(store, (size_t)maps * contest.rows);
    const Slice totals = store_floats(store, totals_floats(&contest));
    float radii[MOST_EPOCHS];
    for (int epoch = 0; epoch < lessons->epochs; epoch++)
        radii[epoch] = last_radius +
                       (float)(side * (lessons->epochs - 1 - epoch)) / (float)(2 * lessons->epochs);
    const Slice schedule = store_copy(store, radii, lessons->epochs);
    TRY(store->status);

    firings_add_pick(&hearing->sequence, jury->pool, starts, sets, contest.codebook);
    firings_add_pick(&hearing->sequence, jury->pool, samples, sets, contest.data.slice);
    for (int epoch = 0; epoch < lessons->epochs; epoch++)
        kohonen_add_batch_epoch(
            &hearing->sequence, &contest,
            lattice_of((tc_lattice){.width = side, .height = side}, TC_GAUSSIAN), winners, totals,
            slice_after(schedule, epoch));
    return TC_OK;
}

static tc_status add_scoring(Jury *jury, const Lessons *lessons, Lists sets) {
    Hearing *hearing = &jury->hearing;
    const size_t rows = jury->course.rows;
    Contest contest = {
        .rows = (int)rows,
        .nodes = nodes_of(jury),
        .columns = sets.length,
        .maps = sets.count,
        .data = {store_floats(&hearing->store, sets.count * rows * sets.length), sets.length},
        .data_step = (int)rows * sets.length};
    const Ballot ballot = {
        .folds = lessons->folds,
        .maps = sets.count,
        .rows = contest.rows,
        .classes = jury->course.classes,
        .nodes = contest.nodes,
        .prior = prior_votes / (float)contest.nodes,
        .winners = store_floats(&hearing->store, lessons->folds * (sets.count * rows)),
        .bounds = slice_after(jury->bounds, (size_t)4 * lessons->first_fold * jury->course.classes),
        .closeness = jury->closeness};
    TRY(hearing->store.status);

    firings_add_pick(&hearing->sequence, jury->pool, (Lists){.count = 1, .length = contest.rows},
                     sets, contest.data.slice);
    for (size_t i = 0; i < (size_t)lessons->folds; i++) {
        contest.codebook =
            slice_after(hearing->codebooks, i * sets.count * contest.nodes * sets.length);
        nearest_add_search(&hearing->sequence, &contest, TC_METRIC_EUCLIDEAN,
                           (Ranks){.winners = slice_after(ballot.winners, i * sets.count * rows)});
    }
    firings_add_vote(&hearing->sequence, &ballot, hearing->shares, hearing->scores);
    return TC_OK;
}

static tc_status convene(Jury *jury, const Lessons *lessons, int count) {
    Hearing *hearing = &jury->hearing;
    Store *store = &hearing->store;
    hearing_release(hearing);
    const size_t columns = jury->design.detectors;
    const size_t maps = (size_t)lessons->folds * count;
    hearing->slots = store_floats(store, count * columns);
    hearing->codebooks = store_floats(store, maps * nodes_of(jury) * columns);
    hearing->shares = store_floats(store, maps * jury->course.classes *
                                              ballot_pitch(store->device, nodes_of(jury)));
    hearing->scores = store_floats(store, maps);
    const Lists sets = {hearing->slots, count, (int)columns};
    TRY(add_training(jury, lessons, sets));
    TRY(add_scoring(jury, lessons, sets));
    hearing->sets = count;
    return TC_OK;
}

static tc_status hear(Hearing *hearing, const int *slots, int columns) {
    TRY(slice_write(hearing->slots, slots, (size_t)hearing->sets * columns));
    return sequence_run(&hearing->sequence);
}

/* ---- The jury ---- */

static tc_status store_closeness(Jury *jury) {
    const int side = jury->design.map_side;
    const int pitch = ballot_pitch(jury->store.device, nodes_of(jury));
    AUTO_FREE float *closeness = NULL;
    TRY(ALLOCATE(closeness, (size_t)nodes_of(jury) * pitch));
    for (int a = 0; a < nodes_of(jury); a++)
        for (int b = 0; b < nodes_of(jury); b++) {
            const int across = a % side - b % side;
            const int down = a / side - b / side;
            const float squared =
                (float)(across * across + down * down) / (vote_deviation * vote_deviation);
            closeness[a * pitch + b] = squared < 40 ? expf(-squared / 2) : 0;
        }
    jury->closeness = store_copy(&jury->store, closeness, (size_t)nodes_of(jury) * pitch);
    return jury->store.status;
}

/* A quarter of the room, since workspaces are rounded up and kept. */
static int count_sets_that_fit(const Jury *jury) {
    const double rows = jury->course.rows + FOLDS * (QUICK.rows_a_node + 4) * nodes_of(jury);
    const double floats = rows * (jury->design.detectors + FOLDS + 1);
    const double room = (double)device_room_for_buffer(jury->store.device) / sizeof(float) / 4;
    return larger((int)fmin(fmin(room, 0x1p26) / floats, jury->most_sets), 1);
}

tc_status jury_start(Jury *jury, tc_device *device, const Syllabus *syllabus, int most_sets,
                     int slots) {
    *jury = (Jury){.design = syllabus->info->design,
                   .seed = syllabus->seed,
                   .most_sets = most_sets,
                   .store = {.device = device},
                   .hearing = {.store = {.device = device}, .sequence = {.device = device}}};
    TRY(course_plan(syllabus, &jury->course, &jury->pixels));
    const int rows = jury->course.rows;
    const int pitch = round_up(rows, bundle_size(device));
    const int most_fresh = larger(most_sets, jury->design.detectors);
    Store *store = &jury->store;
    jury->pool = (Pool){store_floats(store, (size_t)slots * pitch), rows, pitch};
    jury->fresh_slots = store_floats(store, most_fresh);
    jury->moments = store_floats(store, (size_t)2 * most_fresh);
    jury->bounds = store_ints(store, jury->course.bounds, 4 * COUNT_OF(jury->course.bounds));
    TRY(store_closeness(jury));
    TRY(counter_start(&jury->counter, device, &(tc_patches){jury->pixels, rows, jury->design.side},
                      most_fresh, true));
    if (counter_is_resident(&jury->counter)) {
        memory_free(jury->pixels);
        jury->pixels = NULL;
    }
    jury->sets_at_once = count_sets_that_fit(jury);
    return TC_OK;
}

void jury_release(Jury *jury) {
    hearing_release(&jury->hearing);
    counter_release(&jury->counter);
    store_release(&jury->store);
    memory_free(jury->pixels);
}

tc_status jury_count(Jury *jury, const tc_detector *detectors, const int *slots, int count) {
    TRY(slice_write(jury->fresh_slots, slots, count));
    TRY(counter_run(&jury->counter, detectors, count));
    Sequence sequence = {.device = jury->store.device};
    firings_add_roots(&sequence, jury->pool, count, jury->counter.counts, jury->fresh_slots,
                      jury->moments);
    return sequence_run_once(&sequence);
}

tc_status jury_judge(Jury *jury, const int *slots, int sets, double *fitness) {
    const int columns = jury->design.detectors;
    const int count = divide_up(sets, divide_up(sets, jury->sets_at_once));
    if (jury->hearing.sets != count)
        TRY(convene(jury, &QUICK, count));
    for (int done = 0; done < sets; done += count) {
        const int first = smaller(done, sets - count); /* the last turn steps back to fit */
        float scores[FOLDS * TC_MOST_BROOD];
        TRY(hear(&jury->hearing, slots + first * columns, columns));
        TRY(slice_read(jury->hearing.scores, scores, (size_t)FOLDS * count));
        for (int set = 0; set < count; set++) {
            fitness[first + set] = 0;
            for (int fold = 0; fold < FOLDS; fold++)
                fitness[first + set] += scores[fold * count + set];
        }
    }
    return TC_OK;
}

tc_status jury_make_map(Jury *jury, const Member *member) {
    const int columns = jury->design.detectors;
    const size_t nodes = nodes_of(jury);
    int slots[TC_MOST_DETECTORS];
    for (int d = 0; d < columns; d++)
        slots[d] = d;
    TRY(jury_count(jury, member->parents, slots, columns));
    TRY(convene(jury, &THOROUGH, 1));
    TRY(hear(&jury->hearing, slots, columns));
    jury->hearing.sets = 0; /* it is no hearing for jury_judge */

    TRY(slice_read(jury->moments, member->moments, (size_t)2 * columns));
    TRY(slice_read(jury->hearing.codebooks, member->codebook, nodes * columns));
    const size_t pitch = ballot_pitch(jury->store.device, (int)nodes);
    for (int c = 0; c < jury->course.classes; c++)
        TRY(slice_read(slice_after(jury->hearing.shares, c * pitch), member->shares + c * nodes,
                       nodes));
    member->facts->has_map = true;
    return TC_OK;
}
