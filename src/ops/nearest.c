#include "ops/nearest.h"

#include <math.h>

#include "device/keepsakes.h"
#include "kernels/nearest.h"
#include "kernels/nearest_merge.h"
#include "ops/nearest_ways.h"

enum {
    GPU_STAGED_FLOATS = 8192, /* leaves room for four groups on a multiprocessor */
    CPU_PART_NODES = 64,
    CPU_GROUPS = 16 /* enough to share among the cores of a small machine */
};

typedef struct Job {
    const Contest *contest;
    bool is_thorough;
} Job;

tc_status nearest_check_size(int64_t nodes, int64_t columns) {
    REQUIRE(nodes > 0 && columns > 0, "there must be at least one node and one column");
    if (columns > TC_MAX_COLUMNS)
        return FAIL(TC_TOO_LARGE, "%lld columns are more than the limit of %d", (long long)columns,
                    TC_MAX_COLUMNS);
    if (nodes > TC_MAX_CODEBOOK_FLOATS / columns)
        return FAIL(TC_TOO_LARGE,
                    "%lld nodes of %lld columns are more than the limit of %d weights",
                    (long long)nodes, (long long)columns, TC_MAX_CODEBOOK_FLOATS);
    return TC_OK;
}

tc_status nearest_check_buffer(const tc_buffer *buffer, const tc_device *device, size_t rows,
                               int columns, const char *name) {
    REQUIRE(buffer->device == device, "the %s buffer is on another device", name);
    REQUIRE(buffer->bytes / sizeof(float) / columns >= rows,
            "the %s buffer has %zu bytes, too few for %zu x %d values", name, buffer->bytes, rows,
            columns);
    return TC_OK;
}

double squared_distance(const float *a, const float *b, int columns) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int column = 0; column < columns; column++) {
        const double offset = (double)a[column] - b[column];
        sum += isnan(offset) ? 0 : offset * offset;
    }
    return sum;
}

static int tile_rows(const tc_device *device, const Variant *variant) {
    const nearest_variant *tile = variant->values;
    return tile->vectors * device->traits.lanes;
}

static double search_cost(const tc_device *device, const Variant *variant, const void *given) {
    const Job *job = given;
    const nearest_variant *tile = variant->values;
    if (job->is_thorough && !tile->is_thorough)
        return INFINITY;
    const double loads = 1. / tile->vectors + 1. / tile->nodes; /* for each multiply-add */
    return round_up(job->contest->rows, tile_rows(device, variant)) *
           (2 + loads + tile->is_thorough);
}

/* The nodes are one part, unless the rows alone are too few to keep the device busy. */
Cut nearest_cut(const tc_device *device, const Contest *contest, const Variant *variant,
                int vectors, int nodes) {
    const bool is_gpu = device->traits.target == ON_GPU;
    const int gangs = grid_gangs(device, variant);
    const int groups = is_gpu ? 2 * grid_breadth(device) / gangs : CPU_GROUPS;
    Cut cut = {.height = vectors * device->traits.lanes};
    cut.tiles = contest_maps(contest) * divide_up(contest->rows, cut.height);
    cut.part_nodes = round_up(divide_up(contest->nodes, larger(groups / cut.tiles, 1)),
                              is_gpu ? variant->gangs * nodes : CPU_PART_NODES);
    cut.parts = divide_up(contest->nodes, cut.part_nodes);
    const int room = device->traits.scratch_floats;
    const int staged = is_gpu ? smaller(room, GPU_STAGED_FLOATS) : room;
    cut.staged_columns = smaller(contest->columns, staged / cut.height / 4 * 4);
    cut.scratch_floats = cut.height * larger(round_up(cut.staged_columns, 4), 4 * gangs);
    return cut;
}

int ranks_wanted(Ranks ranks) {
    return (ranks.winners.buffer ? WANTS_WINNERS : 0) | (ranks.scores.buffer ? WANTS_SCORES : 0) |
           (ranks.runners_up.buffer ? WANTS_RUNNERS_UP : 0) |
           (ranks.second_scores.buffer ? WANTS_SECOND_SCORES : 0);
}

static Ranks ranks_in_workspace(Sequence *sequence, size_t rows, bool has_second) {
    const Slice all = sequence_workspace(sequence, (has_second ? 4 : 2) * rows);
    const Slice none = {0};
    return (Ranks){all, slice_after(all, rows), has_second ? slice_after(all, 2 * rows) : none,
                   has_second ? slice_after(all, 3 * rows) : none};
}

void direct_add_search(Sequence *sequence, const Contest *contest, tc_metric metric, Ranks ranks) {
    const tc_device *device = sequence->device;
    const bool has_second = ranks_wanted(ranks) & WANTS_SECOND;
    const Job job = {contest, has_second || contest->has_missing};
    const Variant *variant = grid_choose(device, &nearest_kernel, search_cost, &job);
    const int maps = contest_maps(contest);
    const nearest_variant *tile = variant->values;
    const Cut cut = nearest_cut(device, contest, variant, tile->vectors, tile->nodes);
    const int parts = cut.parts;
    const float sign = metric == TC_METRIC_DOT ? -1.F : 1.F;

    const int rows = maps * contest->rows;
    const Ranks found =
        parts > 1 ? ranks_in_workspace(sequence, (size_t)parts * rows, has_second) : ranks;
    const nearest_args args = {.rows = contest->rows,
                               .nodes = contest->nodes,
                               .columns = contest->columns,
                               .maps = maps,
                               .data_pitch = contest->data.pitch,
                               .data_step = contest->data_step,
                               .part_nodes = cut.part_nodes,
                               .staged_columns = cut.staged_columns,
                               .is_dot = metric == TC_METRIC_DOT,
                               .wanted = ranks_wanted(found),
                               .sign = parts > 1 ? 1 : sign};
    LAUNCH(sequence, nearest, ((Grid){variant, cut.tiles * parts, cut.scratch_floats}), args,
           .data = contest->data.slice, .codebook = contest->codebook, RANK_SLICES(found));
    if (parts == 1)
        return;

    const nearest_merge_args merge = {rows, parts, ranks_wanted(ranks), sign};
    const int vectors = divide_up(rows, device->traits.lanes);
    LAUNCH(sequence, nearest_merge, grid_spread(device, nearest_merge_kernel.variants, vectors),
           merge, .part_winners = found.winners, .part_scores = found.scores,
           .part_runners_up = found.runners_up, .part_second_scores = found.second_scores,
           RANK_SLICES(ranks));
}

void nearest_add_search(Sequence *sequence, const Contest *contest, tc_metric metric, Ranks ranks) {
    const tc_device *device = sequence->device;
    const bool is_plain =
        metric == TC_METRIC_EUCLIDEAN && contest_maps(contest) == 1 && !contest->has_missing;
    if (is_plain && sieve_suits(device, contest))
        sieve_add_search(sequence, contest, ranks);
    else if (is_plain && ranks_wanted(ranks) == WANTS_WINNERS && screen_suits(device, contest))
        screen_add_search(sequence, contest, ranks.winners);
    else
        direct_add_search(sequence, contest, metric, ranks);
}
