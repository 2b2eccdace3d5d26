#include "ops/narrow.h"

#include "kernels/narrow_direct.h"
#include "kernels/narrow_encode.h"
#include "kernels/narrow_lines.h"
#include "kernels/narrow_winograd.h"

enum {
    GPU_DOT_WORDS = 8,
    MOST_WINOGRAD_CHANNELS = 512, /* so that four times a sum still fits */
    MOST_SHALLOW_CHANNELS = NARROW_TILE_OFFSET / (3 * 3 * INT8_MAX * UINT8_MAX),
    MOST_TILES_A_GANG = 16,
    RINGS_A_UNIT = 4
};

static const float LARGEST_HALF = 65504;

/* ---- Planning ---- */

static int dot_words(const tc_device *device) {
    return device->traits.target == ON_GPU ? GPU_DOT_WORDS : 1;
}

/* Tiles of 2 x 2 are windows. */
static int tiles_in(const NarrowPlan *plan, int images, int side) {
    return plan->job.size
               ? images * divide_up(plan->conv.height, side) * divide_up(plan->conv.width, side)
               : narrow_room(images) / 4;
}

static bool has_form(const NarrowPlan *plan, int form) {
    const NarrowJob *job = &plan->job;
    if (form == NARROW_GREY)
        return plan->stacks_rows && job->in.channels == 1 && job->size == 3 && job->stride == 1 &&
               job->pools;
    if (form == NARROW_WHOLE)
        return !plan->stacks_rows;
    if (form == NARROW_SHALLOW)
        return job->in.channels <= MOST_SHALLOW_CHANNELS;
    return form == NARROW_ANY || (!job->size && job->images == 1);
}

static double tile_cost(const tc_device *device, const Variant *variant, const void *job) {
    const NarrowPlan *plan = job;
    const NarrowShape *shape = variant->values;
    const int block = shape->vectors * device->traits.lanes;
    if (shape->format != plan->job.code.format || plan->conv.pitch % block ||
        !has_form(plan, shape->form))
        return INFINITY;
    if (shape->form == NARROW_GREY || shape->form == NARROW_SINGLE)
        return 0;
    const double tiles =
        (double)divide_up(tiles_in(plan, plan->job.images, NARROW_TILE_SIDE(*shape)),
                          shape->windows) *
        plan->conv.pitch / block;
    return grid_time(device, tiles,
                     4 * shape->windows * (shape->vectors + 0.5) + shape->vectors + 4);
}

static double winograd_cost(const tc_device *device, const Variant *variant, const void *job) {
    const int span = NARROW_TILE_SIDE(*(const NarrowShape *)variant->values) + 2;
    return tile_cost(device, variant, job) * span * span;
}

static int position_step(const tc_device *device, const NarrowPlan *plan,
                         const NarrowShape *shape) {
    return 2 * pitch_of(device, plan->conv.in.pixel) * shape->windows + grid_skew(device);
}

/* Where bytes are multiplied as they are, the definition takes no more instructions. */
static const Variant *winograd_for(const tc_device *device, const NarrowPlan *plan) {
    const NarrowJob *job = &plan->job;
    const bool applies = job->size == 3 && job->stride == 1 && !plan->stacks_rows &&
                         job->in.channels <= MOST_WINOGRAD_CHANNELS &&
                         device->traits.bytes != BYTES_SIGNED;
    const bool is_wanted = job->algorithm == ALGORITHM_CHEAPEST
                               ? device->traits.bytes == BYTES_WIDENED
                               : job->algorithm == ALGORITHM_WINOGRAD;
    return applies && is_wanted ? grid_choose(device, &narrow_winograd_kernel, winograd_cost, plan)
                                : NULL;
}

static tc_status plan_dense(const tc_device *device, NarrowPlan *plan) {
    const NarrowJob *job = &plan->job;
    tc_shape in = job->in;
    if (job->in_pitch % device->traits.lanes) {
        plan->flat_channels = in.height * in.width * in.channels;
        in = (tc_shape){1, 1, plan->flat_channels};
    }
    Narrow *conv = &plan->conv;
    TRY(map_lay_out(in, pitch_of(device, in.channels) / job->code.format, (Reach){0}, &conv->in));
    conv->in.image = conv->run_words = round_up(conv->in.image, dot_words(device));
    conv->runs = conv->stride = 1;
    conv->height = conv->width = 2;
    return TC_OK;
}

static tc_status plan_convolution(const tc_device *device, NarrowPlan *plan) {
    const NarrowJob *job = &plan->job;
    Narrow *conv = &plan->conv;
    plan->stacks_rows = job->in_pitch % device->traits.lanes != 0;
    const int pixel = plan->stacks_rows ? job->in.channels : job->in_pitch / job->code.format;
    conv->run_rows = plan->stacks_rows ? job->code.format : 1;
    conv->runs = divide_up(job->size, conv->run_rows);
    conv->run_words = round_up(job->size * pixel, dot_words(device));
    conv->stride = job->stride;
    conv->padding = job->padding;
    conv->height = job->out.height * (1 + job->pools);
    conv->width = job->out.width * (1 + job->pools);
    plan->variant = winograd_for(device, plan);
    if (plan->variant)
        plan->winograd_side = NARROW_TILE_SIDE(*(const NarrowShape *)plan->variant->values);
    const int side = larger(plan->winograd_side, 2);
    const Reach reach = {job->padding, (round_up(conv->height, side) - 1) * job->stride + job->size,
                         (round_up(conv->width, side) - 1) * job->stride + job->size};
    return map_lay_out(job->in, pixel, reach, &conv->in);
}

tc_status narrow_plan(const tc_device *device, NarrowJob job, NarrowPlan *plan) {
    *plan = (NarrowPlan){.job = job,
                         .conv = {.pitch = pitch_of(device, job.out.channels), .pools = job.pools}};
    if (job.code.format == FORMAT_BYTE)
        plan->stored_zero = job.code.zero - (device->traits.bytes == BYTES_SIGNED ? 128 : 0);
    else if (device->traits.target != ON_GPU)
        return FAIL(TC_UNAVAILABLE, "half precision needs a GPU, and %s is a processor",
                    device->info.id);
    TRY(job.size ? plan_convolution(device, plan) : plan_dense(device, plan));
    if (!plan->variant)
        plan->variant = grid_choose(device, &narrow_direct_kernel, tile_cost, plan);
    return TC_OK;
}

static uint32_t blank_word(const NarrowPlan *plan) {
    return (uint8_t)plan->stored_zero * 0x01010101U;
}

/* A run that is rounded up reads a little past its pixels, with weights of 0. */
size_t narrow_input_words(const NarrowPlan *plan, int images) {
    return (size_t)narrow_room(images) * plan->conv.in.image + GPU_DOT_WORDS;
}

Slice narrow_allocate_input(Store *store, const NarrowPlan *plan, size_t words) {
    const Slice slice = store_floats(store, words);
    if (store->status == TC_OK && blank_word(plan))
        store->status = buffer_fill(slice.buffer, blank_word(plan));
    return slice;
}

/* ---- Launching ---- */

/* Multiplying by the gain keeps order, so the layer's clamp can join the code's own. */
static Encoding encoding_for(const NarrowPlan *reader, Clamp clamp) {
    if (!reader)
        return (Encoding){FORMAT_FLOAT, 1, clamp.low, clamp.high, 0};
    const Code *code = &reader->job.code;
    if (code->format == FORMAT_HALF)
        return (Encoding){FORMAT_HALF, 1, fmaxf(clamp.low, -LARGEST_HALF),
                          fminf(clamp.high, LARGEST_HALF), 0};
    const float gain = 1 / code->step;
    return (Encoding){FORMAT_BYTE, gain, fmaxf(clamp.low * gain, (float)-code->zero),
                      fminf(clamp.high * gain, (float)(UINT8_MAX - code->zero)),
                      reader->stored_zero};
}

void narrow_add_encoding(Sequence *sequence, const NarrowPlan *plan, int images, Maps in,
                         Slice encoded) {
    const tc_device *device = sequence->device;
    const tc_shape shape =
        plan->flat_channels ? (tc_shape){1, 1, plan->flat_channels} : plan->job.in;
    const int stacked_rows = divide_up(shape.height + plan->job.padding, STACKED_ROWS);
    const Encoding encoding = encoding_for(plan, NO_CLAMP);
    const narrow_encode_args args = {
        .in = in.map,
        .out = plan->conv.in,
        .strips = plan->stacks_rows ? strips_cut(device, images, stacked_rows,
                                                 shape.width * shape.channels, device->traits.lanes)
                                    : strips_cut(device, images, shape.height, shape.width, 1),
        .channels = shape.channels,
        .top_place = 1 << (32 - 32 / encoding.format),
        .stacks_rows = plan->stacks_rows,
        .height = shape.height,
        .padding = plan->job.padding,
        .encoding = encoding};
    LAUNCH(sequence, narrow_encode,
           grid_spread(device, narrow_encode_kernel.variants, args.strips.count), args,
           .input = in.slice, .output = encoded);
}

static Map as_windows_of_images(Map map) {
    return (Map){map.start, 4 * map.image, 2 * map.image, map.image, -1};
}

static Narrow arguments_for(const NarrowPlan *plan, NarrowOutput out) {
    Narrow conv = plan->conv;
    conv.out = out.next ? out.next->conv.in : out.floats;
    conv.encoding = encoding_for(out.next, plan->job.clamp);
    if (!plan->job.size) {
        conv.in = as_windows_of_images(conv.in);
        conv.out = as_windows_of_images(conv.out);
    }
    return conv;
}

void narrow_add(Sequence *sequence, const NarrowPlan *plan, int images, Slice encoded,
                Slice weights, NarrowOutput out) {
    const tc_device *device = sequence->device;
    const NarrowShape *shape = plan->variant->values;
    const int windows = tiles_in(plan, images, NARROW_TILE_SIDE(*shape));
    const int block = shape->vectors * device->traits.lanes;
    if (plan->winograd_side) {
        const narrow_winograd_args args = {arguments_for(plan, out), windows,
                                           position_step(device, plan, shape)};
        const Grid grid = {plan->variant, divide_up(windows, shape->windows),
                           narrow_positions(plan) * (args.position_step + shape->windows * block)};
        LAUNCH(sequence, narrow_winograd, grid, args, .input = encoded, .weights = weights,
               .output = out.slice);
        return;
    }
    const int tiles = divide_up(windows, shape->windows);
    const int tiles_a_gang =
        smaller(divide_up(tiles, 8LL * grid_breadth(device)), MOST_TILES_A_GANG);
    const narrow_direct_args args = {arguments_for(plan, out), windows,
                                     tiles_a_gang * shape->windows *
                                         grid_gangs(device, plan->variant)};
    const Grid grid = {plan->variant,
                       divide_up(windows, args.windows_a_group) * (plan->conv.pitch / block), 0};
    LAUNCH(sequence, narrow_direct, grid, args, .input = encoded, .weights = weights,
           .output = out.slice);
}

/* ---- Two joined by a line buffer ---- */

const Variant *narrow_lines_variant_for(const tc_device *device, const NarrowPlan *first,
                                        const NarrowPlan *second) {
    if (!first->job.pools || first->winograd_side || second->winograd_side ||
        second->job.size != 3 || second->job.stride != 1)
        return NULL;
    return grid_choose(device, &narrow_lines_kernel, tile_cost, first)
               ? grid_choose(device, &narrow_lines_kernel, tile_cost, second)
               : NULL;
}

static int rings_for(const tc_device *device, int images) {
    return smaller(images, RINGS_A_UNIT * device->traits.units);
}

static int ring_words(const NarrowPlan *second) {
    return NARROW_RING_ROWS * second->conv.in.row + GPU_DOT_WORDS;
}

size_t narrow_ring_words(const tc_device *device, const NarrowPlan *second, int images) {
    return (size_t)rings_for(device, images) * ring_words(second);
}

void narrow_add_lines(Sequence *sequence, const Variant *variant, const NarrowPlan *first,
                      int images, Slice encoded, const Slice weights[2], NarrowOutput joint,
                      NarrowOutput out) {
    const NarrowPlan *second = joint.next;
    const Map whole = second->conv.in;
    narrow_lines_args args = {arguments_for(first, joint), arguments_for(second, out), images,
                              ring_words(second), (int)blank_word(second)};
    args.first.out = args.second.in =
        (Map){second->job.padding * whole.pixel, 0, whole.row, whole.pixel, NARROW_RING_ROWS - 1};
    const Grid grid = {variant, rings_for(sequence->device, images), 0};
    LAUNCH(sequence, narrow_lines, grid, args, .input = encoded, .first_weights = weights[0],
           .second_weights = weights[1], .rings = joint.slice, .output = out.slice);
}
