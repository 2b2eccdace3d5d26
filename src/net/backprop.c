#include "net/backprop.h"

#include "net/packing.h"
#include "ops/learning.h"

enum {
    MOST_IMAGES_UNMADE = 64
};

tc_status backprop_begin(Store *store, const tc_net *net, size_t batch, tc_method method,
                         Backprop *backprop) {
    Plan *plan = &backprop->plan;
    TRY(plan_make(store->device, net, batch, method, true, plan));
    REQUIRE(plan->trained_floats, "the net has no weights to train");
    while (!stage_has_weights(&plan->stages[backprop->first_trained]))
        backprop->first_trained++;
    for (int i = backprop->first_trained + 1; i < plan->count; i++)
        if (plan->stages[i].kind == STAGE_CONVOLUTION)
            TRY(input_gradient_plan(store->device, &plan->stages[i].convolution,
                                    plan->maps[i].shape, &backprop->backward[i].input));
    backprop->weights = packing_upload(store, plan, net);
    backprop->gradient = store_floats(store, plan->weight_floats);
    return store->status;
}

static bool keeps_routes(const Backprop *backprop, int index) {
    const Stage *stage = &backprop->plan.stages[index];
    return index >= backprop->first_trained &&
           (stage->kind == STAGE_CONVOLUTION ||
            (stage->kind == STAGE_POOL && !stage->window.averages));
}

/* What allocate_stage takes at the least, however few the images. */
static uint64_t fixed_floats(const Backprop *backprop) {
    const Plan *plan = &backprop->plan;
    uint64_t floats = 0;
    for (int i = 0; i < plan->count; i++) {
        const ConvolutionPlan *forward = &plan->stages[i].convolution;
        const ConvolutionPlan *backward = &backprop->backward[i].input.plan;
        floats += forward->weight_floats + forward->transformed_floats + backward->weight_floats +
                  backward->transformed_floats;
        if (plan->stages[i].kind == STAGE_DENSE && i > backprop->first_trained)
            floats += (uint64_t)plan->maps[i + 1].shape.channels * plan->maps[i].map.image;
    }
    return floats;
}

/* A runner's weights, and the maps of a few images. */
static uint64_t scoring_floats(const Plan *plan) {
    uint64_t floats = plan->weight_floats + 2 * (uint64_t)plan->maps[0].map.image;
    for (int i = 0; i < plan->count; i++)
        floats += plan->stages[i].convolution.transformed_floats +
                  2 * (uint64_t)plan->maps[i + 1].map.image;
    return floats;
}

uint64_t backprop_room(const tc_device *device, const Backprop *backprop) {
    const uint64_t spared = scoring_floats(&backprop->plan) * sizeof(float);
    return device_room(device) > spared ? device_room(device) - spared : 0;
}

/* As in plan_capacity, a quarter is left for workspace. */
static int images_beside(const tc_device *device, const Backprop *backprop, uint64_t fixed,
                         size_t each) {
    const uint64_t room = backprop_room(device, backprop) / sizeof(float);
    const uint64_t images = room > fixed ? (room - fixed) / 4 * 3 / each : 0;
    return images < (uint64_t)backprop->capacity ? larger((int)images, 1) : backprop->capacity;
}

static tc_status choose_capacity(const tc_device *device, Backprop *backprop) {
    const Plan *plan = &backprop->plan;
    size_t largest = plan->maps[0].map.image;
    size_t total = 2 * largest + sizeof(Slot); /* the examples may have to be sent each time */
    for (int i = 0; i < plan->count; i++) {
        const size_t out = plan->maps[i + 1].map.image;
        const size_t spread = backprop->backward[i].input.spread.map.image;
        total += (2 + keeps_routes(backprop, i)) * out + spread;
        largest = out > largest ? out : largest;
        largest = spread > largest ? spread : largest;
    }
    TRY(plan_capacity(device, plan, largest, total, &backprop->capacity));
    const uint64_t fixed = fixed_floats(backprop);
    /* A batch that goes in parts also needs the sum of their gradients. */
    if (images_beside(device, backprop, fixed, total) < plan->batch)
        backprop->capacity = images_beside(device, backprop, fixed + plan->weight_floats, total);
    return TC_OK;
}

static void allocate_stage(Store *store, Backprop *backprop, int index) {
    Plan *plan = &backprop->plan;
    const Stage *stage = &plan->stages[index];
    StageBuffers *forward = &backprop->forward[index];
    BackwardBuffers *backward = &backprop->backward[index];
    Maps *out = &plan->maps[index + 1];
    const size_t floats = (size_t)backprop->capacity * out->map.image;
    const bool passes_back = index > backprop->first_trained;

    out->slice = store_floats(store, floats);
    backprop->gradients[index + 1] = *out;
    backprop->gradients[index + 1].slice =
        store_floats(store, index >= backprop->first_trained ? floats : 0);
    forward->routes = store_floats(store, keeps_routes(backprop, index) ? floats : 0);
    forward->weights = slice_after(backprop->weights, stage->weights);
    forward->step = backprop->step;

    if (stage->kind == STAGE_CONVOLUTION) {
        backward->transformed = store_floats(store, stage->convolution.transformed_floats);
        backward->filter = filter_gradient_create(store, &stage->convolution, backprop->capacity);
        if (passes_back)
            input_gradient_allocate(store, &backward->input, backprop->capacity);
    } else if (stage->kind == STAGE_DENSE && passes_back) {
        backward->transposed =
            store_floats(store, (size_t)out->shape.channels * plan->maps[index].map.image);
    } else if (stage->kind == STAGE_BATCH_NORM) {
        forward->norm = (BatchNorm){.scale_and_shift = forward->weights,
                                    .running = slice_after(backprop->weights, stage->running)};
        batch_norm_allocate(store, &forward->norm, out->shape.channels);
    }
}

/* With more images, making the gradient costs more than storing it, and needs the better kernel. */
static size_t choose_unmade(const Backprop *backprop) {
    const Plan *plan = &backprop->plan;
    const int first = backprop->first_trained;
    const bool suits = plan->stages[first].kind == STAGE_DENSE &&
                       backprop->capacity == plan->batch && plan->batch <= MOST_IMAGES_UNMADE &&
                       plan_dense_depth(plan, first) % 4 == 0 &&
                       plan->maps[first].map.image % 4 == 0;
    return suits ? (size_t)plan_dense_depth(plan, first) * plan->maps[first + 1].map.pixel : 0;
}

/* A lone value is normalised to 0, so nothing before it would learn. */
static tc_status check_norms(const Backprop *backprop) {
    const Plan *plan = &backprop->plan;
    for (int i = 0; i < plan->count && backprop->capacity == 1; i++) {
        const tc_shape shape = plan->maps[i].shape;
        if (plan->stages[i].kind == STAGE_BATCH_NORM && shape.height == 1 && shape.width == 1)
            return FAIL(plan->batch == 1 ? TC_INVALID : TC_OUT_OF_MEMORY,
                        "layer %d (batchnorm) has one value a channel, so it needs %s two images "
                        "or more",
                        plan->stages[i].layer + 1, plan->batch == 1 ? "batches of" : "memory for");
    }
    return TC_OK;
}

tc_status backprop_allocate(Store *store, Backprop *backprop) {
    Plan *plan = &backprop->plan;
    TRY(choose_capacity(store->device, backprop));
    TRY(check_norms(backprop));
    backprop->unmade_floats = choose_unmade(backprop);
    const size_t images = backprop->capacity;
    backprop->step = store_floats(store, (sizeof(Step) + images * sizeof(Slot)) / sizeof(float));
    plan->maps[0].slice = store_floats(store, images * plan->maps[0].map.image);
    for (int i = 0; i < plan->count; i++)
        allocate_stage(store, backprop, i);
    return store->status;
}

static void add_convolution_gradients(Sequence *sequence, const Backprop *backprop, int index,
                                      int images) {
    const Stage *stage = &backprop->plan.stages[index];
    const BackwardBuffers *backward = &backprop->backward[index];
    const Maps gradient = backprop->gradients[index + 1];
    const Slice routes = backprop->forward[index].routes;
    if (index > backprop->first_trained)
        input_gradient_add(sequence, &stage->convolution, &backward->input, images,
                           slice_after(backprop->weights, stage->weights), gradient, routes,
                           backprop->gradients[index]);
    filter_gradient_add(sequence, &stage->convolution, &backward->filter, images,
                        backprop->plan.maps[index], gradient, routes,
                        slice_after(backprop->gradient, stage->weights));
}

static void add_matrix_gradient(Sequence *sequence, const Backprop *backprop, int index,
                                int images) {
    const Plan *plan = &backprop->plan;
    const Maps *out = &plan->maps[index + 1];
    matrix_add_product(
        sequence, &(Product){.rows = plan_dense_depth(plan, index),
                             .columns = out->shape.channels,
                             .depth = images,
                             .a = maps_as_matrix(plan->maps[index]),
                             .a_is_transposed = true,
                             .b = maps_as_matrix(backprop->gradients[index + 1]),
                             .c = {slice_after(backprop->gradient, plan->stages[index].weights),
                                   out->map.pixel},
                             .clamp = NO_CLAMP});
}

static void add_dense_gradients(Sequence *sequence, const Backprop *backprop, int index,
                                int images) {
    const Plan *plan = &backprop->plan;
    const int depth = plan_dense_depth(plan, index);
    const int outputs = plan->maps[index + 1].shape.channels;
    const int pitch = plan->maps[index + 1].map.pixel;
    const Matrix in = maps_as_matrix(plan->maps[index]);
    const Matrix gradient = maps_as_matrix(backprop->gradients[index + 1]);
    if (index > backprop->first_trained) {
        const Matrix transposed = {backprop->backward[index].transposed, in.pitch};
        matrix_add_reversed_transpose(sequence, (Matrix){backprop->forward[index].weights, pitch},
                                      1, depth, outputs, transposed);
        matrix_add_product(sequence, &(Product){.rows = images,
                                                .columns = depth,
                                                .depth = outputs,
                                                .a = gradient,
                                                .b = transposed,
                                                .c = maps_as_matrix(backprop->gradients[index]),
                                                .clamp = NO_CLAMP});
    }
    if (index > backprop->first_trained || !backprop->unmade_floats)
        add_matrix_gradient(sequence, backprop, index, images);
    matrix_add_row_sum(
        sequence, gradient, images, outputs,
        slice_after(backprop->gradient, plan->stages[index].weights + (size_t)depth * pitch));
}

void backprop_add_unmade(Sequence *sequence, const Backprop *backprop, int images) {
    if (backprop->unmade_floats)
        add_matrix_gradient(sequence, backprop, backprop->first_trained, images);
}

static void add_backward(Sequence *sequence, const Backprop *backprop, int index, int images) {
    const Plan *plan = &backprop->plan;
    const Stage *stage = &plan->stages[index];
    const StageBuffers *own = &backprop->forward[index];
    const Maps gradient = backprop->gradients[index + 1];
    const Maps result = backprop->gradients[index];
    switch (stage->kind) {
    case STAGE_CONVOLUTION:
        add_convolution_gradients(sequence, backprop, index, images);
        break;
    case STAGE_DENSE:
        add_dense_gradients(sequence, backprop, index, images);
        break;
    case STAGE_POOL:
        pooling_add_gradient(sequence, stage->window, images, gradient, own->routes, result);
        break;
    case STAGE_TANH:
        pointwise_add(
            sequence,
            (Pointwise){.formula = POINTWISE_TANH_GRADIENT, .other = plan->maps[index + 1]}, images,
            gradient, result);
        break;
    case STAGE_DROPOUT:
        pointwise_add(sequence, forward_dropout(stage, own->step), images, gradient, result);
        break;
    case STAGE_BATCH_NORM:
        batch_norm_add_gradient(sequence, &own->norm, images, plan->maps[index], gradient,
                                slice_after(backprop->gradient, stage->weights), result);
        break;
    }
}

void backprop_add(Sequence *sequence, Backprop *backprop, int images, Slice losses) {
    const Plan *plan = &backprop->plan;
    for (int i = 0; i < plan->count; i++) {
        backprop->forward[i].weights =
            convolution_prepare(sequence, &plan->stages[i].convolution,
                                slice_after(backprop->weights, plan->stages[i].weights),
                                backprop->backward[i].transformed);
        forward_add(sequence, plan, i, images, plan->maps, backprop->forward);
    }
    learning_add_loss(sequence, learning_slots(backprop->step), images, plan->maps[plan->count],
                      backprop->gradients[plan->count].slice, losses);
    for (int i = plan->count - 1; i >= backprop->first_trained; i--)
        add_backward(sequence, backprop, i, images);
}
