#include "ops/kmeans.h"

#include <float.h>
#include <limits.h>
#include <string.h>

#include "core/finite.h"
#include "core/memory.h"
#include "device/keepsakes.h"
#include "kernels/tally.h"
#include "kernels/totals.h"

enum {
    ROWS_A_TALLY = 4, /* at least, on average, so that shards' tallies are smaller than the data */
    LEAST_SHARD_ROWS = 64,
    CPU_SHARDS = 16,
    GPU_SHARDS = 256,
    SAMPLES_A_CENTRE = 8,
    LEAST_SAMPLES = 512,
    USUAL_ITERATIONS = 100
};

static tally_args tally_args_of(const tc_device *device, const Contest *contest) {
    const bool is_gpu = device->traits.target == ON_GPU;
    const int maps = contest_maps(contest);
    const int shard_rows = larger(LEAST_SHARD_ROWS, (is_gpu ? 1 : ROWS_A_TALLY) * contest->nodes);
    const int stack = contest->full_stack ? contest->full_stack : maps;
    const int shards = smaller(divide_up(contest->rows, shard_rows),
                               divide_up(is_gpu ? GPU_SHARDS : CPU_SHARDS, stack));
    int owners = 1;
    while (2 * owners <= contest->nodes && maps * shards * owners < 2 * grid_breadth(device))
        owners *= 2;
    return (tally_args){.rows = contest->rows,
                        .nodes = contest->nodes,
                        .columns = contest->columns,
                        .counts = totals_counts(contest),
                        .maps = maps,
                        .has_missing = contest->has_missing,
                        .data_pitch = contest->data.pitch,
                        .data_step = contest->data_step,
                        .shards = shards,
                        .owners = owners};
}

static void add_tallies(Sequence *sequence, const Contest *contest, Slice winners, Slice totals,
                        int action) {
    const tc_device *device = sequence->device;
    const tally_args tally = tally_args_of(device, contest);
    const Slice tallies = sequence_workspace(sequence, tally.shards * totals_floats(contest));
    LAUNCH(sequence, tally,
           grid_spread(device, tally_kernel.variants, tally.maps * tally.shards * tally.owners),
           tally, .data = contest->data.slice, .codebook = contest->codebook, .winners = winners,
           .tallies = tallies);

    const totals_args args = {.nodes = tally.nodes,
                              .columns = tally.columns,
                              .counts = tally.counts,
                              .maps = tally.maps,
                              .shards = tally.shards,
                              .action = action};
    const int items = args.maps * args.nodes * divide_up(args.columns, device->traits.lanes);
    LAUNCH(sequence, totals, grid_spread(device, totals_kernel.variants, items), args,
           .tallies = tallies, .codebook = contest->codebook, .totals = totals);
}

void kmeans_add_totals(Sequence *sequence, const Contest *contest, Slice winners, Slice totals,
                       bool accumulates) {
    add_tallies(sequence, contest, winners, totals, accumulates ? TOTALS_ADD : TOTALS_SET);
}

void kmeans_add_step(Sequence *sequence, const Contest *contest, Slice winners) {
    nearest_add_search(sequence, contest, TC_METRIC_EUCLIDEAN, (Ranks){.winners = winners});
    add_tallies(sequence, contest, winners, (Slice){0}, TOTALS_MOVE_NODES);
}

/* ---- The start ---- */

/* One row at random from each of `count` equal stretches of the data. */
static tc_status read_sample(const Contest *contest, Random *random, int count, float *sample) {
    for (int64_t i = 0; i < count; i++) {
        const size_t first = (size_t)(i * contest->rows / count);
        const size_t end = (size_t)((i + 1) * contest->rows / count);
        const size_t row = first + random_below(random, (uint32_t)(end - first));
        TRY(slice_read(slice_after(contest->data.slice, row * contest->data.pitch),
                       sample + i * contest->columns, contest->columns));
    }
    return TC_OK;
}

static int draw_by_weight(Random *random, const double *weights, int count, double total) {
    double left = random_between(random, 0, 1) * total;
    int drawn = 0;
    while (drawn < count - 1 && left >= weights[drawn])
        left -= weights[drawn++];
    return drawn;
}

tc_status kmeans_seed(const Contest *contest, Random *random) {
    const size_t columns = contest->columns;
    const int64_t wanted = LEAST_SAMPLES + (int64_t)SAMPLES_A_CENTRE * contest->nodes;
    const int count = wanted < contest->rows ? (int)wanted : contest->rows;
    AUTO_FREE float *sample = NULL;
    AUTO_FREE float *centres = NULL;
    AUTO_FREE double *nearest = NULL;
    TRY(ALLOCATE(sample, count * columns));
    TRY(ALLOCATE(centres, contest->nodes * columns));
    TRY(ALLOCATE(nearest, count));
    TRY(read_sample(contest, random, count, sample));

    int drawn = (int)random_below(random, count);
    for (int node = 0; node < contest->nodes; node++) {
        float *centre = centres + node * columns;
        memcpy(centre, sample + drawn * columns, columns * sizeof *centre);
        double total = 0;
        for (int i = 0; i < count; i++) {
            const double distance = squared_distance(sample + i * columns, centre, (int)columns);
            nearest[i] = node == 0 || distance < nearest[i] ? distance : nearest[i];
            total += nearest[i];
        }
        drawn = draw_by_weight(random, nearest, count, total);
    }
    return slice_write(contest->codebook, centres, contest->nodes * columns);
}

/* ---- The public operation ---- */

static tc_status check_clustering(const tc_clustering *job) {
    REQUIRE(job && job->data && job->centres, "k-means needs data and a buffer for the centres");
    REQUIRE(job->data != job->centres && job->members != job->data && job->members != job->centres,
            "each output needs a buffer of its own");
    REQUIRE(job->most_iterations >= 0, "the number of iterations cannot be negative");
    TRY(nearest_check_size(job->clusters, job->columns));
    REQUIRE(job->rows >= (size_t)job->clusters, "%zu rows are too few for %d clusters", job->rows,
            job->clusters);
    if (job->rows > (size_t)(INT_MAX - TC_MAX_COLUMNS) / (job->columns + 1))
        return FAIL(TC_TOO_LARGE, "%zu rows of %d columns are too many for k-means", job->rows,
                    job->columns);
    const tc_device *device = job->data->device;
    TRY(nearest_check_buffer(job->data, device, job->rows, job->columns, "data"));
    TRY(nearest_check_buffer(job->centres, device, job->clusters, job->columns, "centres"));
    return job->members ? nearest_check_buffer(job->members, device, job->rows, 1, "members")
                        : TC_OK;
}

/* A mean is found as a step from the old centre, so its last digits may never come to rest. */
static bool has_settled(const float *before, const float *after, int nodes, size_t columns) {
    for (size_t column = 0; column < columns; column++) {
        float largest = 0;
        float moved = 0;
        for (size_t i = column; i < nodes * columns; i += columns) {
            largest = fmaxf(largest, fabsf(after[i]));
            moved = fmaxf(moved, fabsf(after[i] - before[i]));
        }
        if (moved > 2 * FLT_EPSILON * largest)
            return false;
    }
    return true;
}

static tc_status iterate(Sequence *step, const Contest *contest, int most, int *iterations) {
    const size_t floats = (size_t)contest->nodes * contest->columns;
    AUTO_FREE float *centres = NULL;
    TRY(ALLOCATE(centres, 2 * floats));
    TRY(slice_read(contest->codebook, centres, floats));
    for (bool settled = false; !settled && *iterations < most;) {
        const float *before = centres + *iterations % 2 * floats;
        float *after = centres + ++*iterations % 2 * floats;
        TRY(sequence_run(step));
        TRY(slice_read(contest->codebook, after, floats));
        if (!all_finite(after, floats))
            return FAIL(TC_BAD_DATA, "the data or the start holds a value that is not finite");
        settled = has_settled(before, after, contest->nodes, contest->columns);
    }
    return TC_OK;
}

tc_status tc_kmeans(const tc_clustering *clustering, int *iterations) {
    TRY(check_clustering(clustering));
    const Contest contest = {.rows = (int)clustering->rows,
                             .nodes = clustering->clusters,
                             .columns = clustering->columns,
                             .data = {{clustering->data, 0}, clustering->columns},
                             .codebook = {clustering->centres, 0}};
    if (!clustering->keeps_start) {
        Random random;
        random_seed(&random, clustering->seed);
        TRY(kmeans_seed(&contest, &random));
    }

    Store store = {.device = clustering->data->device};
    Sequence sequence = {.device = store.device};
    const Slice winners = clustering->members ? (Slice){clustering->members, 0}
                                              : store_floats(&store, clustering->rows);
    sequence.status = store.status;
    kmeans_add_step(&sequence, &contest, winners);
    int done = 0;
    const int most = clustering->most_iterations ? clustering->most_iterations : USUAL_ITERATIONS;
    tc_status status = iterate(&sequence, &contest, most, &done);
    sequence_clear(&sequence);
    if (status == TC_OK && clustering->members) {
        nearest_add_search(&sequence, &contest, TC_METRIC_EUCLIDEAN, (Ranks){.winners = winners});
        status = sequence_run_once(&sequence);
    }
    store_release(&store);
    if (iterations)
        *iterations = done;
    return status;
}
