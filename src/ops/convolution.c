#include "ops/convolution.h"

#include "kernels/direct.h"
#include "kernels/winograd.h"
#include "kernels/winograd_weights.h"

/* ---- Direct ---- */

double convolution_direct_cost(const tc_device *device, const ConvolutionPlan *plan, TileShape tile,
                               double *tiles) {
    const Convolution *conv = &plan->conv;
    const int block = tile.vectors * device->traits.lanes;
    *tiles = (double)divide_up(conv->height, 2) * divide_up(conv->width, tile.columns) *
             conv->pitch / block;
    if (conv->pitch % block || conv->size % tile.taps || (tile.taps > 1 && conv->stride > 1) ||
        (tile.inputs &&
         (conv->size != 3 || conv->channels != tile.inputs || plan->job.in_pitch != tile.inputs)))
        return INFINITY;
    const double sums = 2 * tile.columns * tile.vectors;
    const double loads = 2. * (tile.columns + tile.taps - 1) / tile.taps + tile.vectors;
    const double load_cost = tile.inputs ? 0.2 : 0.4;
    return conv->size * conv->size * conv->channels * (sums + loads * load_cost) + 2 * sums + 40;
}

Reach convolution_direct_reach(const Convolution *conv, int columns) {
    return (Reach){.padding = conv->padding,
                   .rows = (round_up(conv->height, 2) - 1) * conv->stride + conv->size,
                   .columns = (round_up(conv->width, columns) - 1) * conv->stride + conv->size};
}

static double direct_cost(const tc_device *device, const Variant *variant, const void *job) {
    const ConvolutionPlan *plan = job;
    double tiles;
    const double cost =
        convolution_direct_cost(device, plan, *(const TileShape *)variant->values, &tiles);
    return grid_time(device, plan->job.images * tiles, cost);
}

static void add_direct(Sequence *sequence, const ConvolutionPlan *plan, int images,
                       Convolution conv, Slice input, Slice weights, Slice output, Slice routes) {
    const tc_device *device = sequence->device;
    const direct_variant *tile = plan->variant->values;
    const direct_args args = {
        conv, strips_cut(device, images, divide_up(conv.height, 2), conv.width, tile->columns)};
    const int blocks = conv.pitch / (tile->vectors * device->traits.lanes);
    LAUNCH(sequence, direct, grid_spread(device, plan->variant, args.strips.count * blocks), args,
           .input = input, .weights = weights, .output = output, .routes = routes);
}

/* ---- Winograd ---- */

static int positions_of(int m) {
    return (m + 2) * (m + 2);
}

int convolution_scratch(Tiling tiling, int m) {
    return positions_of(m) * tiling.position_step * (tiling.blocks > 1 ? 2 : 1);
}

Tiling convolution_tiling(const tc_device *device, const Convolution *conv, RunShape run,
                          bool takes_all_blocks) {
    const Traits *traits = &device->traits;
    const int block = run.vectors * traits->lanes;
    const int skew = grid_skew(device);
    const int widest = larger(pitch_of(device, conv->channels), block);
    Tiling tiling = {.across = divide_up(conv->width, run.m),
                     .down = divide_up(conv->height, run.m),
                     .blocks = takes_all_blocks ? conv->pitch / block : 1,
                     .position_step =
                         run.tiles * smaller(widest, traits->scratch_floats / run.tiles) + skew};
    if (conv->pitch % block || convolution_scratch(tiling, run.m) > traits->scratch_floats)
        tiling.blocks = 0;
    return tiling;
}

double convolution_run_cost(const tc_device *device, const Convolution *conv, Tiling tiling,
                            RunShape run) {
    const double transform = run.m + 1; /* operations for each position */
    const double staging = transform * run.tiles * divide_up(conv->channels, device->traits.lanes);
    const double product =
        conv->channels * (run.tiles * run.vectors + run.vectors + run.tiles / 4.);
    return positions_of(run.m) *
           (staging + tiling.blocks * (product + transform * run.tiles * run.vectors));
}

/* A processor shares one transform of the inputs among all blocks; a GPU needs the groups. */
static Tiling tiling_for(const tc_device *device, const Convolution *conv, const Variant *variant) {
    const winograd_variant *run = variant->values;
    const Tiling tiling = convolution_tiling(device, conv, *run, device->traits.target != ON_GPU);
    return tiling.blocks ? tiling : convolution_tiling(device, conv, *run, false);
}

static int64_t winograd_groups(const tc_device *device, const Convolution *conv, Tiling tiling,
                               const winograd_variant *run, int images) {
    const int64_t runs =
        ((int64_t)images * tiling.across * tiling.down + run->tiles - 1) / run->tiles;
    return runs * (conv->pitch / (tiling.blocks * run->vectors * device->traits.lanes));
}

static double winograd_cost(const tc_device *device, const Variant *variant, const void *job) {
    const ConvolutionPlan *plan = job;
    const winograd_variant *run = variant->values;
    const Tiling tiling = tiling_for(device, &plan->conv, variant);
    if (!tiling.blocks)
        return INFINITY;
    const double groups =
        (double)winograd_groups(device, &plan->conv, tiling, run, plan->job.images);
    const double cost = convolution_run_cost(device, &plan->conv, tiling, *run);
    return grid_time(device, groups * variant->gangs, cost / variant->gangs);
}

static void consider_winograd(const tc_device *device, ConvolutionPlan *plan) {
    const Convolution *conv = &plan->conv;
    const Variant *variant = grid_choose(device, &winograd_kernel, winograd_cost, plan);
    const double cost = variant ? winograd_cost(device, variant, plan) : INFINITY;
    if (!variant || (cost >= plan->cost && plan->job.algorithm != ALGORITHM_WINOGRAD))
        return;
    const int m = ((const winograd_variant *)variant->values)->m;
    plan->variant = variant;
    plan->m = m;
    plan->cost = cost;
    plan->tiling = tiling_for(device, conv, variant);
    plan->reach = (Reach){conv->padding, plan->tiling.down * m + 2, plan->tiling.across * m + 2};
    plan->transformed_floats =
        ((size_t)positions_of(m) * round_up(conv->channels, device->traits.bunch) + 1) *
        conv->pitch;
}

static double transform_cost(const tc_device *device, const Variant *variant, const void *m) {
    (void)device;
    return ((const winograd_weights_variant *)variant->values)->m == *(const int *)m ? 0 : INFINITY;
}

Slice convolution_prepare(Sequence *sequence, const ConvolutionPlan *plan, Slice weights,
                          Slice transformed) {
    if (!plan->m)
        return weights;
    const tc_device *device = sequence->device;
    const winograd_weights_args args = {plan->conv.channels, plan->conv.pitch};
    const Variant *variant =
        grid_choose(device, &winograd_weights_kernel, transform_cost, &plan->m);
    const int vectors = args.channels * args.pitch / device->traits.lanes;
    LAUNCH(sequence, winograd_weights, grid_spread(device, variant, vectors), args,
           .weights = weights, .transformed = transformed);
    return transformed;
}

static void add_winograd(Sequence *sequence, const ConvolutionPlan *plan, int images,
                         Convolution conv, Slice input, Slice weights, Slice output, Slice routes) {
    const Tiling tiling = plan->tiling;
    const winograd_args args = {conv, tiling, images * tiling.across * tiling.down};
    const Grid grid = {
        plan->variant,
        (int)winograd_groups(sequence->device, &conv, tiling, plan->variant->values, images),
        convolution_scratch(tiling, plan->m)};
    LAUNCH(sequence, winograd, grid, args, .input = input, .weights = weights, .output = output,
           .routes = routes);
}

/* ---- Either ---- */

ConvolutionPlan convolution_plan(const tc_device *device, ConvolutionJob job) {
    const int window = job.pools ? 2 : 1;
    ConvolutionPlan plan = {.job = job,
                            .conv = {.channels = job.channels,
                                     .pitch = pitch_of(device, job.out.channels),
                                     .size = job.size,
                                     .stride = job.stride,
                                     .padding = job.padding,
                                     .height = job.out.height * window,
                                     .width = job.out.width * window,
                                     .low = job.clamp.low,
                                     .high = job.clamp.high,
                                     .pools = job.pools}};
    plan.weight_floats = ((size_t)job.size * job.size * job.channels + 1) * plan.conv.pitch;
    plan.variant = grid_choose(device, &direct_kernel, direct_cost, &plan);
    plan.cost = direct_cost(device, plan.variant, &plan);
    plan.reach = convolution_direct_reach(&plan.conv,
                                          ((const direct_variant *)plan.variant->values)->columns);
    if (job.algorithm != ALGORITHM_DIRECT && job.size == 3 && job.stride == 1 &&
        job.in_pitch % device->traits.lanes == 0)
        consider_winograd(device, &plan);
    return plan;
}

Convolution convolution_between(const ConvolutionPlan *plan, Map in, Map out) {
    Convolution conv = plan->conv;
    conv.in = in;
    conv.out = out;
    return conv;
}

void convolution_add(Sequence *sequence, const ConvolutionPlan *plan, int images, Maps in,
                     Slice prepared, Maps out, Slice routes) {
    Convolution conv = convolution_between(plan, in.map, out.map);
    conv.keeps_routes = routes.buffer != NULL;
    (plan->m ? add_winograd : add_direct)(sequence, plan, images, conv, in.slice, prepared,
                                          out.slice, routes);
}
