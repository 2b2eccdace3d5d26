#include "ops/line_buffer.h"

#include "kernels/lines.h"

enum {
    GROUPS_A_UNIT = 8
};

/* What keeping the map in cache is worth, against some tiles going to waste. An H100 hides the
 * trip through memory, and loses more by the extra barriers. */
static const double CPU_GAIN = 1.1;
static const double GPU_GAIN = 0.85;

typedef struct Pair {
    const ConvolutionPlan *first, *second;
} Pair;

static double lines_cost(const tc_device *device, const Variant *variant, const void *job) {
    const Pair *pair = job;
    const Convolution *second = &pair->second->conv;
    const lines_variant *shape = variant->values;
    const Tiling tiling = convolution_tiling(device, second, shape->run, true);
    if (shape->run.m != pair->second->m || !tiling.blocks)
        return INFINITY;
    double tiles;
    const double tile = convolution_direct_cost(device, pair->first, shape->tile, &tiles);
    const double runs = divide_up((int64_t)tiling.across * tiling.down, shape->run.tiles);
    const double image =
        tiles * tile + runs * convolution_run_cost(device, second, tiling, shape->run);
    return grid_time(device, (double)pair->first->job.images * variant->gangs,
                     image / variant->gangs);
}

/* The most lines that one run of tiles reads, rounded up to a power of two. */
static int ring_rows(Tiling tiling, RunShape run) {
    const bool stays_in_a_row = tiling.across % run.tiles == 0;
    const int tile_rows = stays_in_a_row ? 1 : divide_up(run.tiles - 1, tiling.across) + 1;
    int rows = 4;
    while (rows < smaller(tile_rows, tiling.down) * run.m + 2)
        rows *= 2;
    return rows;
}

LinesPlan lines_plan(const tc_device *device, const ConvolutionPlan *first,
                     const ConvolutionPlan *second) {
    LinesPlan plan = {0};
    const Pair pair = {first, second};
    if (!first->m && first->conv.size == 3 && first->conv.stride == 1 && first->conv.pools)
        plan.variant = grid_choose(device, &lines_kernel, lines_cost, &pair);
    if (!plan.variant)
        return plan;

    const lines_variant *shape = plan.variant->values;
    const int pitch = first->conv.pitch;
    const int padding = second->conv.padding;
    const int64_t row =
        (int64_t)larger(second->reach.columns, padding + first->job.out.width) * pitch;
    plan.tiling = convolution_tiling(device, &second->conv, shape->run, true);
    const int rows = ring_rows(plan.tiling, shape->run);
    if (row * rows * GROUPS_A_UNIT * device->traits.units > INT32_MAX)
        return (LinesPlan){0};
    plan.ring =
        (Map){.start = padding * pitch, .row = (int)row, .pixel = pitch, .row_mask = rows - 1};
    plan.ring_floats = rows * (int)row;
    plan.reach = convolution_direct_reach(&first->conv, shape->tile.columns);

    /* An image stays on one unit, so a few images would leave units idle. */
    const int images = first->job.images;
    const double idleness = (double)round_up(images, device->traits.units) / images;
    plan.is_faster =
        lines_cost(device, plan.variant, &pair) * idleness <
        (device->traits.target == ON_GPU ? GPU_GAIN : CPU_GAIN) * (first->cost + second->cost);
    return plan;
}

static int groups_for(const tc_device *device, int images) {
    return smaller(images, GROUPS_A_UNIT * device->traits.units);
}

size_t lines_ring_floats(const tc_device *device, const LinesPlan *plan, int images) {
    return (size_t)groups_for(device, images) * plan->ring_floats;
}

void lines_add(Sequence *sequence, const LinesPlan *plan, int images, Maps in, LinesLink first,
               Slice rings, LinesLink second, Maps out) {
    const lines_args args = {.first = convolution_between(first.plan, in.map, plan->ring),
                             .second = convolution_between(second.plan, plan->ring, out.map),
                             .tiling = plan->tiling,
                             .images = images,
                             .ring_floats = plan->ring_floats};
    const Grid grid = {plan->variant, groups_for(sequence->device, images),
                       convolution_scratch(plan->tiling, second.plan->m)};
    LAUNCH(sequence, lines, grid, args, .input = in.slice, .first_weights = first.prepared,
           .second_weights = second.prepared, .rings = rings, .output = out.slice);
}
