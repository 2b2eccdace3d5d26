/* A processor's search, with most nodes ruled out in 16-bit integers. */
#include "device/keepsakes.h"
#include "kernels/sieve.h"
#include "kernels/sieve_nodes.h"
#include "ops/nearest_ways.h"

enum {
    MOST_COLUMNS = 1 << 14, /* for which the error bound holds */
    FEWEST_LANES = 8, /* NEON takes as many instructions for a pair of halves as for two floats */
    /* Below these, the direct search is as fast on a Zen 5. Each lane has a block rechecked. */
    FEWEST_ROWS = 512,
    FEWEST_COLUMNS = 3,
    FEWEST_NODES_A_LANE = 20
};

static double any_cost(const tc_device *device, const Variant *variant, const void *job) {
    (void)device, (void)variant, (void)job;
    return 0;
}

/* NULL on a GPU. */
static const Variant *variant_for(const tc_device *device) {
    return grid_choose(device, &sieve_kernel, any_cost, NULL);
}

static int64_t scratch_floats(const tc_device *device, const Contest *contest) {
    const sieve_variant *tile = variant_for(device)->values;
    return SIEVE_SCRATCH_FLOATS(*tile, device->traits.lanes, (int64_t)contest->nodes,
                                contest->columns);
}

/* The centre, the biases, the scale and the pairs. */
static size_t workspace_floats(const tc_device *device, const Contest *contest) {
    const int lanes = device->traits.lanes;
    return round_up(contest->columns, lanes) + lanes +
           (size_t)round_up(contest->nodes, lanes) * (1 + divide_up(contest->columns, 2));
}

bool sieve_fits(const tc_device *device, const Contest *contest) {
    return variant_for(device) && contest->columns <= MOST_COLUMNS &&
           scratch_floats(device, contest) <= device->traits.scratch_floats &&
           4 * sizeof(float) * (uint64_t)workspace_floats(device, contest) <
               device_room_for_buffer(device);
}

bool sieve_suits(const tc_device *device, const Contest *contest) {
    return device->traits.lanes >= FEWEST_LANES && contest->rows >= FEWEST_ROWS &&
           contest->columns >= FEWEST_COLUMNS &&
           contest->nodes >= FEWEST_NODES_A_LANE * device->traits.lanes &&
           sieve_fits(device, contest);
}

void sieve_add_search(Sequence *sequence, const Contest *contest, Ranks ranks) {
    const tc_device *device = sequence->device;
    const int lanes = device->traits.lanes;
    const Slice frame = sequence_workspace(sequence, workspace_floats(device, contest));
    const Slice biases = slice_after(frame, round_up(contest->columns, lanes));
    const Slice scale = slice_after(biases, round_up(contest->nodes, lanes));
    const Slice pairs = slice_after(scale, lanes);
    const sieve_nodes_args nodes = {contest->nodes, contest->columns};
    const Grid alone = {sieve_nodes_kernel.variants, 1, round_up(contest->columns, 4) * lanes};
    LAUNCH(sequence, sieve_nodes, alone, nodes, .codebook = contest->codebook, .centre = frame,
           .biases = biases, .scale = scale, .pairs = pairs);

    const Variant *variant = variant_for(device);
    const sieve_variant *tile = variant->values;
    Grid grid = grid_spread(device, variant, divide_up(contest->rows, tile->vectors * lanes));
    grid.scratch_floats = (int)scratch_floats(device, contest);
    const sieve_args args = {contest->rows, contest->nodes, contest->columns, contest->data.pitch,
                             ranks_wanted(ranks)};
    LAUNCH(sequence, sieve, grid, args, .data = contest->data.slice, .codebook = contest->codebook,
           .frame = frame, .pairs = pairs, RANK_SLICES(ranks));
}
