#include "net/net.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/finite.h"
#include "core/memory.h"
#include "core/random.h"
#include "net/layer_text.h"
#include "ops/batch_norm.h"

static bool has_weights(const tc_layer *layer) {
    return layer->kind == TC_LAYER_CONVOLUTION || layer->kind == TC_LAYER_DENSE;
}

static tc_status check_shape(tc_shape shape) {
    REQUIRE(shape.height > 0 && shape.width > 0 && shape.channels > 0,
            "a map of %d x %d x %d is empty", shape.width, shape.height, shape.channels);
    if (shape.height > NET_MOST_EXTENT || shape.width > NET_MOST_EXTENT ||
        shape.channels > NET_MOST_EXTENT ||
        (double)shape.height * shape.width * shape.channels > NET_MOST_VALUES)
        return FAIL(TC_TOO_LARGE, "a map of %d x %d x %d is past the limit of %d values, %d a side",
                    shape.width, shape.height, shape.channels, NET_MOST_VALUES, NET_MOST_EXTENT);
    return TC_OK;
}

tc_status net_slide_window(const tc_layer *layer, tc_shape *shape) {
    REQUIRE(layer->size >= 1 && layer->size <= NET_MOST_WINDOW && layer->stride >= 1 &&
                layer->stride <= NET_MOST_WINDOW,
            "size and stride must be from 1 to %d", NET_MOST_WINDOW);
    REQUIRE(layer->padding >= 0 && layer->padding < layer->size,
            "padding must be less than the size, and not negative");
    const int slack = 2 * layer->padding - layer->size;
    REQUIRE(shape->height + slack >= 0 && shape->width + slack >= 0,
            "its window is larger than the %d x %d map that reaches it", shape->width,
            shape->height);
    shape->height = (shape->height + slack) / layer->stride + 1;
    shape->width = (shape->width + slack) / layer->stride + 1;
    return TC_OK;
}

static tc_status add_tensor(tc_net *net, size_t layer, const char *role, tc_tensor tensor) {
    double count = 1;
    for (int axis = 0; axis < tensor.rank; axis++)
        count *= tensor.extents[axis];
    if ((double)net->info.weight_count + count > NET_MOST_VALUES)
        return FAIL(TC_TOO_LARGE, "the net is past the limit of %d weights", NET_MOST_VALUES);
    tensor.count = (size_t)count;
    snprintf(tensor.name, sizeof tensor.name, "%d.%s", (int)layer, role);
    net->tensors[net->info.tensor_count++] = tensor;
    net->info.weight_count += tensor.count;
    return TC_OK;
}

static tc_status add_tensors(tc_net *net, size_t index) {
    const tc_layer *layer = &net->layers[index];
    const tc_shape in = net->shapes[index];
    const tc_shape out = net->shapes[index + 1];
    const tc_tensor per_channel = {.rank = 1, .extents = {out.channels}};
    net->first_tensor[index] = net->info.tensor_count;

    if (layer->kind == TC_LAYER_BATCH_NORM) {
        static const char *const roles[] = {"scale", "shift", "mean", "variance"};
        for (size_t role = 0; role < COUNT_OF(roles); role++)
            TRY(add_tensor(net, index, roles[role], per_channel));
    } else if (has_weights(layer)) {
        const tc_tensor matrix = {.rank = 2, .extents = {(int)shape_values(in), out.channels}};
        const tc_tensor filters = {
            .rank = 4, .extents = {layer->size, layer->size, in.channels, out.channels}};
        TRY(add_tensor(net, index, "weight", layer->kind == TC_LAYER_DENSE ? matrix : filters));
        TRY(add_tensor(net, index, "bias", per_channel));
        if (layer->is_int8) {
            TRY(add_tensor(net, index, "step", per_channel));
            TRY(add_tensor(net, index, "input", (tc_tensor){.rank = 1, .extents = {2}}));
        }
        net->info.is_int8 |= layer->is_int8;
        net->info.work +=
            (double)net_tensor_of(net, index, TENSOR_WEIGHT)->count * out.height * out.width;
    }
    return TC_OK;
}

/* Keeps the settings that apply to the layer's kind, and works out the shape that it leaves. */
static tc_status add_layer(tc_net *net, size_t index, tc_layer given) {
    tc_layer *layer = &net->layers[index];
    tc_shape shape = net->shapes[index];
    *layer = (tc_layer){.kind = given.kind, .is_int8 = given.is_int8 && has_weights(&given)};
    switch (given.kind) {
    case TC_LAYER_CONVOLUTION:
        layer->outputs = shape.channels = given.outputs;
        layer->size = given.size;
        layer->stride = given.stride ? given.stride : 1;
        layer->padding = given.padding;
        TRY(net_slide_window(layer, &shape));
        break;
    case TC_LAYER_MAX_POOL:
    case TC_LAYER_AVERAGE_POOL:
        layer->size = given.size;
        layer->stride = given.stride ? given.stride : given.size;
        TRY(net_slide_window(layer, &shape));
        break;
    case TC_LAYER_DENSE:
        layer->outputs = given.outputs;
        shape = (tc_shape){1, 1, given.outputs};
        break;
    case TC_LAYER_GLOBAL_POOL:
        shape.height = shape.width = 1;
        break;
    case TC_LAYER_DROPOUT:
        REQUIRE(given.rate >= 0 && given.rate < 1, "the rate must be at least 0 and below 1");
        layer->rate = given.rate;
        break;
    case TC_LAYER_BATCH_NORM:
        REQUIRE(index > 0 && has_weights(layer - 1),
                "it must directly follow a convolution or a dense layer");
        break;
    case TC_LAYER_RELU:
    case TC_LAYER_HARD_TANH:
    case TC_LAYER_TANH:
        break;
    default:
        return FAIL(TC_INVALID, "there is no kind of layer %d", (int)given.kind);
    }
    TRY(check_shape(shape));
    net->shapes[index + 1] = shape;
    return add_tensors(net, index);
}

/* Its answers are the same bits everywhere only if no layer's depend on the device. */
static tc_status check_int8(const tc_layer *layers, size_t count) {
    for (const tc_layer *layer = layers; layer < layers + count; layer++) {
        REQUIRE(layer->kind != TC_LAYER_TANH && layer->kind != TC_LAYER_BATCH_NORM,
                "an int8 net cannot have a %s layer", layer_word(layer->kind));
        REQUIRE(layer->is_int8 || !has_weights(layer),
                "either all layers with weights are int8, or none");
    }
    return TC_OK;
}

static tc_status lay_out(tc_net *net, tc_shape input, const tc_layer *layers, size_t count) {
    TRY(check_shape(input));
    net->shapes[0] = input;
    char *text = net->text;
    for (size_t i = 0; i < count; i++) {
        const tc_status status = add_layer(net, i, layers[i]);
        if (status != TC_OK)
            return FAIL(status, "layer %zu (%s): %s", i + 1, layer_word(layers[i].kind),
                        tc_error_message());
        text = layer_write(&net->layers[i], stpcpy(text, i ? ", " : ""));
    }
    if (net->info.is_int8)
        TRY(check_int8(net->layers, count));
    const tc_shape end = net->shapes[count];
    REQUIRE(end.height == 1 && end.width == 1,
            "the net ends in a %d x %d map: add a dense or globalpool layer to give scores",
            end.width, end.height);

    net->info.input = input;
    net->info.outputs = end.channels;
    net->info.layers = net->layers;
    net->info.layer_count = count;
    net->info.text = net->text;
    TRY(ALLOCATE(net->weights, net->info.weight_count));
    float *values = net->weights;
    for (size_t i = 0; i < net->info.tensor_count; values += net->tensors[i++].count)
        net->tensors[i].values = values;
    return TC_OK;
}

static bool feeds_relu(const tc_net *net, size_t layer) {
    for (size_t i = layer + 1; i < net->info.layer_count && !has_weights(&net->layers[i]); i++)
        if (net->layers[i].kind == TC_LAYER_RELU)
            return true;
    return false;
}

/* Uniform weights that keep the signal's variance; a ReLU halves it, so those start at twice. */
static void draw_weights(tc_net *net, uint64_t seed) {
    Random random;
    random_seed(&random, seed);
    for (size_t layer = 0; layer < net->info.layer_count; layer++) {
        const int outputs = net->shapes[layer + 1].channels;
        if (has_weights(&net->layers[layer])) {
            const tc_tensor *weight = net_tensor_of(net, layer, TENSOR_WEIGHT);
            const float inputs = (float)weight->count / (float)outputs;
            const float bound = sqrtf((feeds_relu(net, layer) ? 6.F : 3.F) / inputs);
            for (size_t i = 0; i < weight->count; i++)
                weight->values[i] = random_between(&random, -bound, bound);
        } else if (net->layers[layer].kind == TC_LAYER_BATCH_NORM) {
            for (int i = 0; i < outputs; i++) {
                net_tensor_of(net, layer, TENSOR_SCALE)->values[i] = 1;
                net_tensor_of(net, layer, TENSOR_VARIANCE)->values[i] = 1;
            }
        }
    }
}

tc_status net_create_blank(tc_shape input, const tc_layer *layers, size_t count, tc_net **net) {
    REQUIRE(net, "there is nowhere to put the net");
    *net = NULL;
    REQUIRE(layers && count >= 1 && count <= NET_MOST_LAYERS, "a net has from 1 to %d layers",
            NET_MOST_LAYERS);
    TRY(ALLOCATE(*net, 1));
    const tc_status status = lay_out(*net, input, layers, count);
    if (status != TC_OK) {
        tc_net_destroy(*net);
        *net = NULL;
    }
    return status;
}

tc_status tc_net_create(tc_shape input, const tc_layer *layers, size_t count, uint64_t seed,
                        tc_net **net) {
    TRY(net_create_blank(input, layers, count, net));
    draw_weights(*net, seed);
    return TC_OK;
}

tc_status net_parse_blank(tc_shape input, const char *layers, tc_net **net) {
    REQUIRE(net, "there is nowhere to put the net");
    *net = NULL;
    REQUIRE(layers, "there is no list of layers");
    tc_layer list[NET_MOST_LAYERS];
    size_t count = 0;
    TRY(layers_read(layers, list, COUNT_OF(list), &count));
    return net_create_blank(input, list, count, net);
}

tc_status tc_net_parse(tc_shape input, const char *layers, uint64_t seed, tc_net **net) {
    TRY(net_parse_blank(input, layers, net));
    draw_weights(*net, seed);
    return TC_OK;
}

tc_status net_copy_layout(const tc_net *net, tc_net **copy) {
    return net_create_blank(net->info.input, net->layers, net->info.layer_count, copy);
}

tc_status tc_net_copy(const tc_net *net, tc_net **copy) {
    REQUIRE(net, "there is no net to copy");
    TRY(net_copy_layout(net, copy));
    memcpy((*copy)->weights, net->weights, net->info.weight_count * sizeof *net->weights);
    return TC_OK;
}

void tc_net_destroy(tc_net *net) {
    if (net)
        memory_free(net->weights);
    memory_free(net);
}

const tc_net_info *tc_net_describe(const tc_net *net) {
    return &net->info;
}

float *tc_net_weights(const tc_net *net) {
    return net->weights;
}

const tc_tensor *tc_net_tensor(const tc_net *net, size_t index) {
    return index < net->info.tensor_count ? &net->tensors[index] : NULL;
}

bool net_has_same_layers(const tc_net *net, const tc_net *other) {
    return strcmp(net->text, other->text) == 0 &&
           memcmp(net->shapes, other->shapes, sizeof *net->shapes) == 0;
}

tc_status net_check_examples(const tc_net *net, const tc_examples *examples) {
    const int classes = larger(net->info.outputs, 2);
    REQUIRE(!net->info.is_int8,
            "an int8 net cannot be trained; train the one that it was made from");
    REQUIRE(examples->images && examples->labels && examples->count >= 1 &&
                examples->count <= INT32_MAX,
            "training needs at least one image, each with a label");
    for (size_t i = 0; i < examples->count; i++)
        REQUIRE(examples->labels[i] >= 0 && examples->labels[i] < classes,
                "example %zu has label %d, and the net has %d classes", i, examples->labels[i],
                classes);
    return check_images(examples->images, 0, examples->count, shape_values(net->info.input));
}

void net_fold_batch_norms(tc_net *net) {
    for (size_t layer = 1; layer < net->info.layer_count; layer++) {
        if (net->layers[layer].kind != TC_LAYER_BATCH_NORM)
            continue;
        const tc_tensor *norm = net_tensor_of(net, layer, 0);
        const tc_tensor *weight = net_tensor_of(net, layer - 1, TENSOR_WEIGHT);
        const tc_tensor *bias = net_tensor_of(net, layer - 1, TENSOR_BIAS);
        for (size_t output = 0; output < bias->count; output++) {
            const float gain = norm[TENSOR_SCALE].values[output] /
                               sqrtf(norm[TENSOR_VARIANCE].values[output] + BATCH_NORM_EPSILON);
            for (size_t i = output; i < weight->count; i += bias->count)
                weight->values[i] *= gain;
            bias->values[output] =
                (bias->values[output] - norm[TENSOR_MEAN].values[output]) * gain +
                norm[TENSOR_SHIFT].values[output];
        }
    }
}
