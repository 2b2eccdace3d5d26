#include "net/plan.h"

enum {
    MOST_BATCH = 1 << 24
};

/* ---- Grouping layers into stages ---- */

static bool is_skipped(const Plan *plan, const tc_layer *layer) {
    return !plan->trains && (layer->kind == TC_LAYER_DROPOUT || layer->kind == TC_LAYER_BATCH_NORM);
}

static bool clamps(const Window *window) {
    return window->clamp.low > -INFINITY;
}

static Stage stage_of(const tc_net *net, int index) {
    const tc_layer *layer = &net->layers[index];
    const tc_shape in = net->shapes[index];
    Stage stage = {.kind = STAGE_POOL,
                   .layer = index,
                   .last_layer = index,
                   .window = {.height = 1, .width = 1, .stride = 1, .clamp = NO_CLAMP},
                   .rate = layer->rate};
    switch (layer->kind) {
    case TC_LAYER_CONVOLUTION:
        stage.kind = STAGE_CONVOLUTION;
        break;
    case TC_LAYER_DENSE:
        stage.kind = STAGE_DENSE;
        break;
    case TC_LAYER_TANH:
        stage.kind = STAGE_TANH;
        break;
    case TC_LAYER_DROPOUT:
        stage.kind = STAGE_DROPOUT;
        break;
    case TC_LAYER_BATCH_NORM:
        stage.kind = STAGE_BATCH_NORM;
        break;
    case TC_LAYER_MAX_POOL:
    case TC_LAYER_AVERAGE_POOL:
        stage.window = (Window){layer->size, layer->size, layer->stride,
                                layer->kind == TC_LAYER_AVERAGE_POOL, NO_CLAMP};
        break;
    case TC_LAYER_GLOBAL_POOL:
        stage.window = (Window){in.height, in.width, 1, true, NO_CLAMP};
        break;
    case TC_LAYER_RELU:
        stage.window.clamp = (Clamp){0, INFINITY};
        break;
    case TC_LAYER_HARD_TANH:
        stage.window.clamp = (Clamp){-1, 1};
        break;
    }
    return stage;
}

/* A clamp and a maximum can be taken in either order, so a stage may end with one of each. */
static bool absorb(const Plan *plan, Stage *stage, const Stage *next) {
    Window *own = &stage->window;
    const Window *more = &next->window;
    if (next->kind != STAGE_POOL || more->averages || own->averages)
        return false;
    const bool takes_any = stage->kind == STAGE_POOL;
    const bool is_convolution = stage->kind == STAGE_CONVOLUTION;
    if (clamps(more)) {
        /* A dense stage keeps no routes. */
        if (clamps(own) ||
            !(takes_any || is_convolution || (stage->kind == STAGE_DENSE && !plan->trains)))
            return false;
        own->clamp = more->clamp;
    } else {
        if (own->height > 1 || own->stride > 1 ||
            !(takes_any || (is_convolution && more->height == 2 && more->stride == 2)))
            return false;
        *own = (Window){more->height, more->width, more->stride, false, own->clamp};
    }
    stage->last_layer = next->layer;
    return true;
}

static void group_layers(const tc_net *net, bool fuses, Plan *plan) {
    plan->maps[0].shape = net->shapes[0];
    for (int layer = 0; layer < (int)net->info.layer_count; layer++) {
        if (is_skipped(plan, &net->layers[layer]))
            continue;
        const Stage next = stage_of(net, layer);
        if (!fuses || !plan->count || !absorb(plan, &plan->stages[plan->count - 1], &next))
            plan->stages[plan->count++] = next;
        plan->maps[plan->count].shape = net->shapes[layer + 1];
    }
}

/* Pooling drops an odd last row, and then the convolution before need not make what fed it. */
static void trim_unread_pixels(const tc_net *net, Plan *plan) {
    for (int i = plan->count - 1; i > 0; i--) {
        const Stage *stage = &plan->stages[i];
        if (stage->kind != STAGE_CONVOLUTION || stage[-1].kind != STAGE_CONVOLUTION)
            continue;
        const tc_layer *layer = &net->layers[stage->layer];
        const tc_shape out = plan->maps[i + 1].shape;
        const int last = layer->size - layer->padding - layer->stride;
        const int step = stage->window.stride * layer->stride;
        tc_shape *in = &plan->maps[i].shape;
        in->height = smaller(in->height, out.height * step + last);
        in->width = smaller(in->width, out.width * step + last);
    }
}

/* ---- Laying out maps and weights ---- */

/* Maps have no spare channels until a stage with weights writes whole vectors. */
static void choose_pitches(const tc_device *device, Plan *plan) {
    bool is_padded = false;
    for (int i = 0; i <= plan->count; i++) {
        const int channels = plan->maps[i].shape.channels;
        is_padded |= i > 0 && stage_has_weights(&plan->stages[i - 1]);
        plan->maps[i].map.pixel = is_padded ? pitch_of(device, channels) : channels;
    }
}

static void plan_convolutions(const tc_device *device, const tc_net *net, tc_method method,
                              Plan *plan) {
    const Algorithm algorithm = method == TC_METHOD_BEST     ? ALGORITHM_CHEAPEST
                                : method == TC_METHOD_DIRECT ? ALGORITHM_DIRECT
                                                             : ALGORITHM_WINOGRAD;
    for (int i = 0; i < plan->count; i++) {
        Stage *stage = &plan->stages[i];
        const tc_layer *layer = &net->layers[stage->layer];
        if (stage->kind == STAGE_CONVOLUTION)
            stage->convolution =
                convolution_plan(device, (ConvolutionJob){.channels = plan->maps[i].shape.channels,
                                                          .in_pitch = plan->maps[i].map.pixel,
                                                          .out = plan->maps[i + 1].shape,
                                                          .size = layer->size,
                                                          .stride = layer->stride,
                                                          .padding = layer->padding,
                                                          .pools = stage->window.height == 2,
                                                          .clamp = stage->window.clamp,
                                                          .images = plan->batch,
                                                          .algorithm = algorithm});
    }
}

static void join_by_line_buffers(const tc_device *device, bool always, Plan *plan) {
    for (Stage *stage = plan->stages; stage + 1 < plan->stages + plan->count; stage++) {
        if (stage[0].kind != STAGE_CONVOLUTION || stage[1].kind != STAGE_CONVOLUTION)
            continue;
        const LinesPlan lines = lines_plan(device, &stage[0].convolution, &stage[1].convolution);
        if (always || lines.is_faster)
            stage->lines = lines;
    }
}

static tc_status lay_out_maps(Plan *plan) {
    for (int i = 0; i <= plan->count; i++) {
        Reach reach = {0};
        if (i < plan->count)
            reach = plan->stages[i].lines.variant ? plan->stages[i].lines.reach
                                                  : plan->stages[i].convolution.reach;
        Maps *maps = &plan->maps[i];
        TRY(map_lay_out(maps->shape, maps->map.pixel, reach, &maps->map));
    }
    return TC_OK;
}

int plan_dense_depth(const Plan *plan, int stage) {
    const Maps *in = &plan->maps[stage];
    return in->map.image - in->map.pixel + in->shape.channels;
}

static tc_status lay_out_weights(Plan *plan) {
    uint64_t floats = 0;
    for (int i = 0; i < plan->count; i++) {
        Stage *stage = &plan->stages[i];
        const uint64_t pitch = plan->maps[i + 1].map.pixel;
        stage->weights = (size_t)floats;
        if (stage->kind == STAGE_CONVOLUTION)
            floats += stage->convolution.weight_floats;
        else if (stage->kind == STAGE_DENSE)
            floats += (plan_dense_depth(plan, i) + 1) * pitch;
        else if (stage->kind == STAGE_BATCH_NORM)
            floats += 2 * pitch;
    }
    plan->trained_floats = (size_t)floats;
    for (int i = 0; i < plan->count; i++) {
        plan->stages[i].running = (size_t)floats;
        if (plan->stages[i].kind == STAGE_BATCH_NORM)
            floats += 2 * (uint64_t)plan->maps[i].map.pixel;
    }
    if (floats > INT32_MAX)
        return FAIL(TC_TOO_LARGE, "the net's weights are too many for this device");
    plan->weight_floats = (size_t)floats;
    return TC_OK;
}

tc_status plan_make(const tc_device *device, const tc_net *net, size_t batch, tc_method method,
                    bool trains, Plan *plan) {
    REQUIRE(batch <= MOST_BATCH, "a batch has at most %d images", MOST_BATCH);
    REQUIRE((unsigned)method <= TC_METHOD_LINES, "there is no method %d", (int)method);
    plan->batch = (int)batch;
    plan->trains = trains;
    group_layers(net, method != TC_METHOD_DIRECT && method != TC_METHOD_WINOGRAD, plan);
    trim_unread_pixels(net, plan);
    choose_pitches(device, plan);
    plan_convolutions(device, net, method, plan);
    if (!trains && (method == TC_METHOD_BEST || method == TC_METHOD_LINES))
        join_by_line_buffers(device, method == TC_METHOD_LINES, plan);
    TRY(lay_out_maps(plan));
    return lay_out_weights(plan);
}

tc_status plan_capacity(const tc_device *device, const Plan *plan, size_t largest, size_t total,
                        int *images) {
    /* A quarter is left for workspace that does not grow with the batch. */
    const uint64_t in_all = device_room(device) / 4 * 3 / sizeof(float) / total;
    const uint64_t in_one = device_room_for_buffer(device) / sizeof(float) / largest;
    const uint64_t fit = in_all < in_one ? in_all : in_one;
    *images = fit < (uint64_t)plan->batch ? (int)fit : plan->batch;
    if (!*images)
        return FAIL(TC_OUT_OF_MEMORY, "one image needs %.4g MB on %s, where %.4g MB are left",
                    (double)total * sizeof(float) / 1e6 * 4 / 3, device->info.id,
                    (double)device_room(device) / 1e6);
    return TC_OK;
}
