#include "ops/kohonen.h"

#include "device/keepsakes.h"
#include "kernels/glyph.h"
#include "kernels/online.h"
#include "kernels/parts/ranking.h"
#include "kernels/ring.h"
#include "kernels/smooth.h"

enum {
    EXCHANGE_FLOATS = 8 /* for each gang's reductions */
};

_Static_assert(TC_GAUSSIAN == NEIGHBOURHOOD_GAUSSIAN && TC_BUBBLE == NEIGHBOURHOOD_BUBBLE &&
                   TC_MEXICAN_HAT == NEIGHBOURHOOD_MEXICAN_HAT,
               "kernels take the public numbers");

Lattice lattice_of(tc_lattice lattice, tc_neighbourhood neighbourhood) {
    const float far_beyond = 4.F * TC_MAX_NODES;
    return (Lattice){.width = lattice.width,
                     .height = lattice.height,
                     .odd_row_shift = lattice.is_hexagonal ? 0.5F : 0,
                     .squared_row_gap = lattice.is_hexagonal ? 0.75F : 1,
                     .x_period = lattice.is_toroidal ? (float)lattice.width : far_beyond,
                     .y_period = lattice.is_toroidal ? (float)lattice.height : far_beyond,
                     .neighbourhood = (int)neighbourhood};
}

/* For a kernel with one variant, each of whose gangs needs so much scratch. */
static Grid grid_of(const tc_device *device, const Kernel *kernel, int groups, int gang_floats) {
    return (Grid){kernel->variants, groups, grid_gangs(device, kernel->variants) * gang_floats};
}

/* For a kernel whose gangs take an item each, and reduce. */
static Grid grid_for_items(const tc_device *device, const Kernel *kernel, int items) {
    return grid_of(device, kernel, grid_spread(device, kernel->variants, items).groups,
                   EXCHANGE_FLOATS);
}

void kohonen_add_batch_update(Sequence *sequence, const Contest *contest, Lattice lattice,
                              Band band, Slice totals, Slice radius) {
    const tc_device *device = sequence->device;
    const int lanes = device->traits.lanes;
    const smooth_args args = {lattice, contest->columns, totals_counts(contest), band.top,
                              band.rows};
    const int groups = contest_maps(contest) * band.rows * divide_up(lattice.width, SMOOTH_TILE) *
                       divide_up(contest->columns, lanes);
    LAUNCH(sequence, smooth, grid_of(device, &smooth_kernel, groups, SMOOTH_GANG_FLOATS(lanes)),
           args, .totals = totals, .radius = radius, .codebook = contest->codebook);
}

void kohonen_add_batch_epoch(Sequence *sequence, const Contest *contest, Lattice lattice,
                             Slice winners, Slice totals, Slice radius) {
    nearest_add_search(sequence, contest, TC_METRIC_EUCLIDEAN, (Ranks){.winners = winners});
    kmeans_add_totals(sequence, contest, winners, totals, false);
    kohonen_add_batch_update(sequence, contest, lattice, (Band){0, lattice.height}, totals, radius);
}

void kohonen_add_online(Sequence *sequence, const Contest *contest, Lattice lattice,
                        const OnlineSteps *steps) {
    const tc_device *device = sequence->device;
    const int maps = contest_maps(contest);
    const Slice woven =
        sequence_workspace(sequence, (size_t)maps * round_up(contest->nodes, device->traits.lanes) *
                                         (contest->columns + 2));
    const online_args args = {lattice, contest->columns, steps->count, contest->data.pitch,
                              contest->data_step};
    LAUNCH(sequence, online, grid_of(device, &online_kernel, maps, OVERALL_WINNER_FLOATS), args,
           .data = contest->data.slice, .order = steps->order, .schedule = steps->schedule,
           .bounds = steps->bounds, .codebook = contest->codebook, .woven = woven);
}

void kohonen_add_ring_update(Sequence *sequence, const Contest *contest, Slice winners,
                             Slice pace) {
    const ring_args args = {contest->rows, contest->nodes, contest->columns, contest->data.pitch};
    LAUNCH(sequence, ring, grid_for_items(sequence->device, &ring_kernel, args.nodes), args,
           .data = contest->data.slice, .winners = winners, .pace = pace,
           .codebook = contest->codebook);
}

void kohonen_add_glyphs(Sequence *sequence, Slice pixels, Slice frames, int count, int side,
                        Slice vectors) {
    const glyph_args args = {count, side};
    LAUNCH(sequence, glyph, grid_for_items(sequence->device, &glyph_kernel, count), args,
           .pixels = pixels, .frames = frames, .vectors = vectors);
}
