#include "ops/line_buffer.h"

#include "kernels/lines.h"

enum {
    GROUPS_A_UNIT = 8
};

/* What keeping the map in cache is worth, against some tiles going to waste. */
static const double CACHE_GAIN = 1.1;

typedef struct Pair {
    const ConvolutionPlan *first, *second;
} Pair;

static Tiling tiling_for(const tc_device *device, const Pair *pair, const lines_variant *shape) {
    return convolution_tiling(device, &pair->second->conv, shape->m, shape->tiles, shape->vectors,
                              true);
}

static double lines_cost(const tc_device *device, const Variant *variant, const void *job) {
    const Pair *pair = job;
    const Convolution *first = &pair->first->conv;
    const lines_variant *shape = variant->values;
    const Tiling tiling = tiling_for(device, pair, shape);
    const int block = shape->first_vectors * device->traits.lanes;
    if (shape->m != pair->second->m || !tiling.blocks || first->pitch % block)
        return INFINITY;
    const double tiles = (double)divide_up(first->height, 2) *
                         divide_up(first->width, shape->first_columns) * first->pitch / block;
    const double image =
        tiles * convolution_tile_cost(first, shape->first_columns, shape->first_vectors, 3) +
        divide_up((int64_t)tiling.across * tiling.down, shape->tiles) *
            convolution_run_cost(device, &pair->second->conv, tiling, shape->m, shape->tiles,
                                 shape->vectors);
    return grid_time(device, (double)pair->first->job.images * variant->gangs,
                     image / variant->gangs);
}

/* The most lines that one run of tiles reads, rounded up to a power of two. */
static int ring_rows(Tiling tiling, const lines_variant *shape) {
    const bool stays_in_a_row = tiling.across % shape->tiles == 0;
    const int tile_rows = stays_in_a_row ? 1 : divide_up(shape->tiles - 1, tiling.across) + 1;
    int rows = 4;
    while (rows < smaller(tile_rows, tiling.down) * shape->m + 2)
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
    plan.tiling = tiling_for(device, &pair, shape);
    const int rows = ring_rows(plan.tiling, shape);
    if (row * rows * GROUPS_A_UNIT * device->traits.units > INT32_MAX)
        return (LinesPlan){0};
    plan.ring =
        (Map){.start = padding * pitch, .row = (int)row, .pixel = pitch, .row_mask = rows - 1};
    plan.ring_floats = rows * (int)row;
    plan.reach = convolution_direct_reach(&first->conv, shape->first_columns);

    /* An image stays on one unit, so a few images would leave units idle. */
    const int images = first->job.images;
    const double idleness = (double)round_up(images, device->traits.units) / images;
    plan.is_faster = lines_cost(device, plan.variant, &pair) * idleness <
                     CACHE_GAIN * (first->cost + second->cost);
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
