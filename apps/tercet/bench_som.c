/* The nearest node, the maps' rules, and the sweeps of SOMGPU. */
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "core/clock.h"
#include "core/memory.h"
#include "device/keepsakes.h"
#include "ops/kohonen.h"
#include "reference/kohonen.h"
#include "reference/nearest.h"

enum {
    CHECKED_ROWS = 101,
    CHECKED_STEPS = 32,
    MAP_SIDE = 50,
    ONLINE_STEPS = 2000,
    SOMGPU_INPUTS = 1000
};

static const float RADIUS = 12.5F; /* halfway through the usual schedule */

typedef struct Work {
    int rows, nodes, columns;
    int iterations; /* of SOMGPU */
    double *data, *codebook;
    Contest contest;
    Slice winners;
    Check *check;
} Work;

static tc_status draw_work(Bench *bench, Work *work) {
    Check *check = work->check = &bench->check;
    const size_t cells = (size_t)work->rows * work->columns;
    const size_t weights = (size_t)work->nodes * work->columns;
    TRY(nearest_check_size(work->nodes, work->columns));
    REQUIRE(cells <= 1 << 28, "it is too large");
    work->data = check_uniform(check, cells, -1, 1);
    work->codebook = check_uniform(check, weights, -1, 1);
    work->contest = (Contest){.rows = work->rows,
                              .nodes = work->nodes,
                              .columns = work->columns,
                              .data = {check_input(check, work->data, cells), work->columns},
                              .codebook = check_state(check, work->codebook, weights)};
    work->winners = check_output(check, work->rows);
    TRY(check->status);
    json_object_update_new(bench->row,
                           json_pack("{si si si si}", "items", work->rows, "rows", work->rows,
                                     "nodes", work->nodes, "columns", work->columns));
    TRY(bench_dump(bench, "data", check_floats(check, work->data, cells), cells));
    return bench_dump(bench, "codebook", check_floats(check, work->codebook, weights), weights);
}

/* Compares some rows' winners with the reference's, and gives them all. */
static tc_status check_winners(const Work *work, int **winners) {
    const size_t columns = work->columns;
    *winners = ARENA_NEW(&work->check->arena, int, work->rows);
    TRY(slice_read(work->winners, *winners, work->rows));
    for (int row = work->rows - 1; row >= 0; row -= divide_up(work->rows, CHECKED_ROWS)) {
        const double *cells = work->data + row * columns;
        const int best = reference_nearest(cells, work->codebook, work->nodes, columns, false, -1);
        const int found = (*winners)[row];
        if (found < 0 || found >= work->nodes ||
            reference_score(cells, work->codebook + found * columns, columns, false, NULL) *
                    (1 - 2 * (work->columns + 2) * ROUNDING) >
                reference_score(cells, work->codebook + best * columns, columns, false, NULL))
            return FAIL(TC_BAD_DATA, "row %d has node %d, not %d", row, found, best);
    }
    return TC_OK;
}

static tc_status check_codebook(Bench *bench, const Work *work) {
    const size_t weights = (size_t)work->nodes * work->columns;
    float *found;
    TRY(check_read(work->check, work->contest.codebook, weights, &found));
    TRY(bench_dump(bench, "result", found, weights));
    return check_compare("codebook", found, weights,
                         (Expected){work->codebook, .absolute = 1e-5, .nmse = 1e-10});
}

static tc_status run_sequence(void *context) {
    return sequence_run(context);
}

/* ---- The search ---- */

static tc_status search(void *context) {
    const Work *work = context;
    return tc_nearest(&(tc_search){.rows = work->rows,
                                   .nodes = work->nodes,
                                   .columns = work->columns,
                                   .data = work->contest.data.slice.buffer,
                                   .codebook = work->contest.codebook.buffer,
                                   .winners = (tc_buffer *)work->winners.buffer});
}

typedef struct RoundTrip {
    Work *work;
    const float *data;
    int *winners;
} RoundTrip;

static tc_status search_from_host(void *context) {
    const RoundTrip *trip = context;
    const Work *work = trip->work;
    TRY(slice_write(work->contest.data.slice, trip->data, (size_t)work->rows * work->columns));
    TRY(search(trip->work));
    return slice_read(work->winners, trip->winners, work->rows);
}

static tc_status time_nearest(Bench *bench, Work *work) {
    TRY(draw_work(bench, work));
    TRY(search(work));
    int *winners;
    TRY(check_winners(work, &winners));
    TRY(bench_dump(bench, "winners", (const float *)winners, work->rows));
    json_object_set_new(bench->row, "flop",
                        json_real(2. * work->rows * work->nodes * work->columns));
    TRY(bench_time(bench, "seconds", search, work));
    if (!work->check->device->info.is_gpu)
        return TC_OK;
    const float *data = check_floats(work->check, work->data, (size_t)work->rows * work->columns);
    return bench_time(bench, "host_seconds", search_from_host, &(RoundTrip){work, data, winners});
}

/* ---- Maps ---- */

static ReferenceMap square_map(const Work *work) {
    return (ReferenceMap){
        {.width = MAP_SIDE, .height = MAP_SIDE}, TC_GAUSSIAN, work->columns, work->codebook};
}

/* The timed epochs go on from the checked one, so they meet a smooth map, as in training. */
static tc_status time_batch(Bench *bench, Work *work, Sequence *epoch) {
    TRY(draw_work(bench, work));
    Check *check = work->check;
    const ReferenceMap map = square_map(work);
    const Slice totals = check_output(check, totals_floats(&work->contest));
    const Slice radius = check_input(check, check_filled(check, 1, RADIUS), 1);
    TRY(check->status);
    kohonen_add_batch_epoch(epoch, &work->contest, lattice_of(map.lattice, map.neighbourhood),
                            work->winners, totals, radius);
    TRY(sequence_run(epoch));
    int *winners;
    TRY(check_winners(work, &winners));
    reference_batch_update(&check->arena, map, work->data, work->rows, winners, RADIUS);
    TRY(check_codebook(bench, work));
    json_object_update_new(bench->row, json_pack("{si sf}", "side", MAP_SIDE, "radius", RADIUS));
    return bench_time(bench, "seconds", run_sequence, epoch);
}

static tc_status time_online(Bench *bench, Work *work, Sequence *steps) {
    TRY(draw_work(bench, work));
    Check *check = work->check;
    const ReferenceMap map = square_map(work);
    int *order = ARENA_NEW(&check->arena, int, ONLINE_STEPS);
    double *schedule = check_filled(check, 2 * (size_t)ONLINE_STEPS, 0.25);
    for (int step = 0; step < ONLINE_STEPS; step++) { /* the usual fall of the radius */
        order[step] = step;
        schedule[2 * step + 1] = (float)(2 * RADIUS - (2. * RADIUS - 1) * step / ONLINE_STEPS);
        if (step < CHECKED_STEPS)
            reference_online_step(map, work->data + (size_t)step * work->columns, 0.25,
                                  schedule[2 * step + 1], NULL);
    }
    OnlineSteps plan = {.count = CHECKED_STEPS,
                        .order = check_input_words(check, order, ONLINE_STEPS),
                        .schedule = check_input(check, schedule, 2 * (size_t)ONLINE_STEPS)};
    TRY(check->status);
    const Lattice lattice = lattice_of(map.lattice, map.neighbourhood);
    kohonen_add_online(&check->sequence, &work->contest, lattice, &plan);
    TRY(check_codebook(bench, work));
    plan.count = ONLINE_STEPS;
    kohonen_add_online(steps, &work->contest, lattice, &plan);
    json_object_set_new(bench->row, "side", json_integer(MAP_SIDE));
    return bench_time(bench, "seconds", run_sequence, steps);
}

/* ---- SOMGPU ---- */

typedef struct Ring {
    Work *work;
    double *paces;
    Slice device_paces;
    bool finds_winners_on_host;
    Slice activations; /* [patterns][neurons], in that variant */
    float *host_activations;
    int *host_winners;
    Sequence whole; /* all iterations; or in that variant, the product */
} Ring;

static void add_update(const Ring *ring, Sequence *sequence, int iteration) {
    kohonen_add_ring_update(sequence, &ring->work->contest, ring->work->winners,
                            slice_after(ring->device_paces, 2 * (size_t)iteration));
}

static void record_ring(Ring *ring) {
    const Work *work = ring->work;
    if (ring->finds_winners_on_host) {
        matrix_add_product(&ring->whole, &(Product){.rows = work->rows,
                                                    .columns = work->nodes,
                                                    .depth = work->columns,
                                                    .a = work->contest.data,
                                                    .b = {work->contest.codebook, work->columns},
                                                    .c = {ring->activations, work->nodes},
                                                    .b_is_transposed = true,
                                                    .clamp = NO_CLAMP});
        return;
    }
    for (int iteration = 0; iteration < work->iterations; iteration++) {
        nearest_add_search(&ring->whole, &work->contest, TC_METRIC_DOT,
                           (Ranks){.winners = work->winners});
        add_update(ring, &ring->whole, iteration);
    }
}

static tc_status train_ring(void *context) {
    Ring *ring = context;
    const Work *work = ring->work;
    if (!ring->finds_winners_on_host)
        return sequence_run(&ring->whole);
    for (int iteration = 0; iteration < work->iterations; iteration++) {
        TRY(sequence_run(&ring->whole));
        TRY(slice_read(ring->activations, ring->host_activations,
                       (size_t)work->rows * work->nodes));
        for (size_t row = 0; row < (size_t)work->rows; row++) {
            const float *own = ring->host_activations + row * work->nodes;
            int best = 0;
            for (int node = 1; node < work->nodes; node++)
                best = own[node] > own[best] ? node : best;
            ring->host_winners[row] = best;
        }
        TRY(slice_write(work->winners, ring->host_winners, work->rows));
        TRY(slice_write(
            ring->device_paces,
            (float[]){(float)ring->paces[2 * iteration], (float)ring->paces[2 * iteration + 1]},
            2));
        Sequence update = {.device = work->check->device};
        add_update(ring, &update, 0);
        TRY(sequence_run_like_before(&update));
    }
    return TC_OK;
}

static void run_reference(const Ring *ring, int first, int end) {
    const Work *work = ring->work;
    const ReferenceMap map = {
        {.width = work->nodes, .height = 1}, TC_BUBBLE, work->columns, work->codebook};
    for (int iteration = first; iteration < end; iteration++) {
        for (size_t row = 0; row < (size_t)work->rows; row++)
            ring->host_winners[row] =
                reference_nearest(work->data + row * work->columns, work->codebook, work->nodes,
                                  work->columns, true, -1);
        reference_ring_update(map, work->data, work->rows, ring->host_winners,
                              ring->paces[2 * iteration], (int)ring->paces[2 * iteration + 1]);
    }
}

/* Only the first iteration is compared: after it, neighbours are alike to within rounding, and
 * either may win. */
static tc_status time_ring(Bench *bench, Work *work, Ring *ring) {
    TRY(draw_work(bench, work));
    Check *check = work->check;
    const int iterations = work->iterations;
    const size_t activations = ring->finds_winners_on_host ? (size_t)work->rows * work->nodes : 0;
    REQUIRE(activations <= 1 << 28 && iterations <= 1000, "it is too large");
    ring->paces = check_zeros(check, 2 * (size_t)iterations);
    for (size_t i = 0; i < (size_t)iterations; i++) {
        const double left = 1 - (double)i / iterations;
        ring->paces[2 * i] = (float)(0.4 * left);
        ring->paces[2 * i + 1] = floor(work->nodes * left / 4);
    }
    ring->device_paces = check_state(check, ring->paces, 2 * (size_t)iterations);
    ring->activations = check_output(check, activations);
    ring->host_activations = ARENA_NEW(&check->arena, float, activations);
    ring->host_winners = ARENA_NEW(&check->arena, int, work->rows);
    TRY(check->status);

    work->iterations = 1;
    record_ring(ring);
    TRY(train_ring(ring));
    double seconds = -clock_seconds();
    run_reference(ring, 0, 1);
    seconds += clock_seconds();
    TRY(check_codebook(bench, work));
    seconds -= clock_seconds();
    run_reference(ring, 1, iterations);
    json_object_update_new(bench->row, json_pack("{sf si}", "reference_seconds",
                                                 seconds + clock_seconds(), "items", iterations));

    work->iterations = iterations;
    sequence_clear(&ring->whole);
    record_ring(ring);
    return bench_time(bench, "seconds", train_ring, ring);
}

/* ---- Cases ---- */

/* Whether the name is the prefix and then `count` numbers with an x between them. */
static bool parse(const char *name, const char *prefix, int count, int *numbers) {
    char copy[64];
    if (strncmp(name, prefix, strlen(prefix)) != 0 || strlen(name) >= sizeof copy)
        return false;
    snprintf(copy, sizeof copy, "%s", name + strlen(prefix));
    char *rest = copy;
    for (int i = 0; i < count; i++) {
        numbers[i] = rest ? bench_number(strsep(&rest, "x")) : 0;
        if (!numbers[i])
            return false;
    }
    return !rest;
}

typedef enum Kind {
    NEAREST,
    BATCH,
    ONLINE,
    SOMGPU,
    SOMGPU_HOST,
    NO_KIND
} Kind;

static Kind kind_of(const char *name, Work *work) {
    static const int SEARCHES[][3] = {{1 << 20, 1024, 8}, {100000, 2500, 32}, {2000, 2000, 1000}};
    int n[3] = {0};
    bool is_search = parse(name, "nearest-", 3, n);
    for (size_t i = 0; i < COUNT_OF(SEARCHES) && !is_search; i++) {
        is_search = parse(name, "nearest-", 1, n) && n[0] == SEARCHES[i][2];
        memcpy(n, SEARCHES[i], sizeof n);
    }
    *work = (Work){.rows = n[0], .nodes = n[1], .columns = n[2]};
    if (is_search)
        return NEAREST;
    if (parse(name, "som-batch-", 2, n)) {
        *work = (Work){.rows = n[0], .nodes = MAP_SIDE * MAP_SIDE, .columns = n[1]};
        return BATCH;
    }
    if (parse(name, "som-online-", 1, n)) {
        *work = (Work){.rows = ONLINE_STEPS, .nodes = MAP_SIDE * MAP_SIDE, .columns = n[0]};
        return ONLINE;
    }
    const bool is_on_host = parse(name, "somgpu-host-", 3, n);
    if (!is_on_host && !parse(name, "somgpu-", 3, n))
        return NO_KIND;
    *work = (Work){.rows = n[0], .nodes = n[1], .columns = SOMGPU_INPUTS, .iterations = n[2]};
    return is_on_host ? SOMGPU_HOST : SOMGPU;
}

static bool has_case(const char *name) {
    return kind_of(name, &(Work){0}) != NO_KIND;
}

static tc_status run(Bench *bench) {
    Work work;
    const Kind kind = kind_of(bench->name, &work);
    if (kind == NEAREST)
        return time_nearest(bench, &work);
    Ring ring = {.work = &work,
                 .finds_winners_on_host = kind == SOMGPU_HOST,
                 .whole = {.device = bench->check.device}};
    const tc_status status =
        kind >= SOMGPU ? time_ring(bench, &work, &ring)
                       : (kind == BATCH ? time_batch : time_online)(bench, &work, &ring.whole);
    sequence_clear(&ring.whole);
    return status;
}

static const char *const DEFAULTS[] = {
    "nearest-8",     "nearest-32",        "nearest-1000",           "som-batch-100000x32",
    "som-online-32", "somgpu-20x2000x10", "somgpu-host-20x2000x10", NULL};

const BenchFamily SOM_BENCH = {
    "nearest-8, nearest-32, nearest-1000, nearest-ROWSxNODESxCOLUMNS\n"
    "som-batch-ROWSxCOLUMNS (an epoch), som-online-COLUMNS (2000 steps): on 50x50 nodes\n"
    "somgpu[-host]-PATTERNSxNEURONSxITERATIONS",
    DEFAULTS, has_case, run};
