#include "onnx/operators.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "device/grid.h"

enum {
    RANK = 4 /* of a batch of maps */
};

static bool is_a_point(const Walk *walk) {
    return walk->chain.shape.height == 1 && walk->chain.shape.width == 1;
}

static int channel_axis(const Walk *walk) {
    return walk->has_channels_last && !walk->is_flat ? 3 : 1;
}

static int row_axis(const Walk *walk) {
    return walk->has_channels_last ? 1 : 2;
}

static tc_status expect_planes(const Walk *walk) {
    EXPECT(!walk->is_flat && !walk->has_channels_last,
           "its input is not a map with the channels first");
    return TC_OK;
}

/* ---- Windows ---- */

typedef struct Window {
    int size[2], stride, margins[4];
} Window;

/* `window->size` is known already. */
static tc_status read_window(Walk *walk, const Onnx__Node *node, Window *window) {
    int strides[2] = {1, 1};
    int dilations[2] = {1, 1};
    TRY(expect_planes(walk));
    TRY(node_integers(node, "strides", 2, strides));
    TRY(node_integers(node, "dilations", 2, dilations));
    TRY(node_integers(node, "pads", 4, window->margins));
    EXPECT(dilations[0] == 1 && dilations[1] == 1, "dilation is not supported");
    EXPECT(strides[0] == strides[1] && strides[0] > 0, "it needs one stride, down and across");
    window->stride = strides[0];

    const bool is_lower = node_says(node, "auto_pad", "SAME_LOWER");
    const bool is_same = is_lower || node_says(node, "auto_pad", "SAME_UPPER");
    const int extents[2] = {walk->chain.shape.height, walk->chain.shape.width};
    for (int axis = 0; axis < 2; axis++) {
        int *margin = window->margins + axis;
        const int extent = extents[axis] + walk->margins[axis] + walk->margins[axis + 2];
        if (is_same) {
            const int total = larger(window->size[axis] - 1 - (extent - 1) % window->stride, 0);
            margin[0] = (total + is_lower) / 2;
            margin[2] = total - margin[0];
        }
        margin[0] += walk->margins[axis];
        margin[2] += walk->margins[axis + 2];
    }
    memset(walk->margins, 0, sizeof walk->margins);
    return TC_OK;
}

static int widest_margin(const Window *window) {
    const int *margins = window->margins;
    return larger(larger(margins[0], margins[1]), larger(margins[2], margins[3]));
}

static tc_status set_biases(Walk *walk, const Onnx__Node *node, float gain) {
    const Weights *weights = chain_last(&walk->chain);
    if (node_has_input(node, 2)) {
        DECLARE_CONSTANT(biases);
        TRY(document_read(&walk->document, node, 2, &biases));
        EXPECT(biases.count == weights->outputs, "it has %zu biases for %zu outputs", biases.count,
               weights->outputs);
        for (size_t i = 0; i < biases.count; i++)
            weights->values[weights->inputs * weights->outputs + i] = gain * biases.values[i];
    }
    chain_absorb(&walk->chain);
    return TC_OK;
}

static tc_status read_weights(Walk *walk, const Onnx__Node *node, int rank, Constant *weights) {
    TRY(document_read(&walk->document, node, 1, weights));
    EXPECT(weights->rank == rank && weights->count, "its weights should have %d axes", rank);
    walk->chain.allowance += (double)weights->count * NET_MOST_WINDOW;
    return TC_OK;
}

/* Our windows are square, with the same margin all round. Where the graph's margin is narrower, as
 * on two sides of Keras's "same" with a stride, the filter is widened with zeros. */
static tc_status convolve(Walk *walk, const Onnx__Node *node) {
    DECLARE_CONSTANT(filters);
    TRY(read_weights(walk, node, RANK, &filters));
    const int outputs = filters.extents[0];
    const int inputs = filters.extents[1];
    EXPECT(node_integer(node, "group", 1) == 1, "groups are not supported");
    Window window = {.size = {filters.extents[2], filters.extents[3]}};
    TRY(read_window(walk, node, &window));
    EXPECT(inputs == walk->chain.shape.channels, "it takes %d channels, and %d reach it", inputs,
           walk->chain.shape.channels);
    const int padding = widest_margin(&window);
    const int top = padding - window.margins[0];
    const int left = padding - window.margins[1];
    const int size = top + window.size[0] + padding - window.margins[2];
    EXPECT(size == left + window.size[1] + padding - window.margins[3], "its window is not square");
    TRY(chain_add(&walk->chain, (tc_layer){TC_LAYER_CONVOLUTION, outputs, size, window.stride,
                                           .padding = padding}));

    float *weights = chain_last(&walk->chain)->values;
    const float *next = filters.values;
    for (size_t output = 0; output < (size_t)outputs; output++)
        for (size_t input = 0; input < (size_t)inputs; input++)
            for (int y = top; y < top + window.size[0]; y++)
                for (int x = left; x < left + window.size[1]; x++)
                    weights[((y * size + x) * inputs + input) * outputs + output] = *next++;
    return set_biases(walk, node, 1);
}

static tc_status pool(Walk *walk, const Onnx__Node *node, tc_layer_kind kind) {
    Window window = {0};
    TRY(node_integers(node, "kernel_shape", 2, window.size));
    TRY(read_window(walk, node, &window));
    EXPECT(widest_margin(&window) == 0, "pooling with padding is not supported");
    const tc_shape shape = walk->chain.shape;
    const int size = window.size[0];
    if (kind == TC_LAYER_AVERAGE_POOL && size == shape.height && window.size[1] == shape.width)
        return chain_add(&walk->chain, (tc_layer){.kind = TC_LAYER_GLOBAL_POOL});
    EXPECT(size > 0 && size == window.size[1], "its window is not square");
    EXPECT(!node_integer(node, "ceil_mode", 0) || ((shape.height - size) % window.stride == 0 &&
                                                   (shape.width - size) % window.stride == 0),
           "windows that overhang (ceil_mode) are not supported");
    return chain_add(&walk->chain, (tc_layer){kind, .size = size, .stride = window.stride});
}

static tc_status pool_by_most(Walk *walk, const Onnx__Node *node) {
    return pool(walk, node, TC_LAYER_MAX_POOL);
}

static tc_status pool_by_mean(Walk *walk, const Onnx__Node *node) {
    return pool(walk, node, TC_LAYER_AVERAGE_POOL);
}

/* The axes that the node names, as bits. */
static tc_status read_axes(Walk *walk, const Onnx__Node *node, unsigned *axes) {
    DECLARE_CONSTANT(list);
    TRY(document_read_setting(&walk->document, node, "axes", 1, &list));
    *axes = 0;
    for (size_t i = 0; i < list.count; i++) {
        EXPECT(fabsf(list.values[i]) < RANK, "an axis is out of range");
        *axes |= 1U << ((int)list.values[i] + RANK) % RANK;
    }
    return TC_OK;
}

static tc_status pool_globally(Walk *walk, const Onnx__Node *node) {
    const bool is_reduction = strncmp(node->op_type, "Reduce", strlen("Reduce")) == 0;
    if (is_reduction) {
        unsigned axes;
        TRY(read_axes(walk, node, &axes));
        EXPECT(!walk->is_flat && axes == 3U << row_axis(walk), "it is not over rows and columns");
        walk->is_flat = !node_integer(node, "keepdims", 1);
    } else {
        TRY(expect_planes(walk));
    }
    if (!strstr(node->op_type, "Max"))
        return chain_add(&walk->chain, (tc_layer){.kind = TC_LAYER_GLOBAL_POOL});
    const int side = walk->chain.shape.height;
    EXPECT(side == walk->chain.shape.width, "its map is not square");
    return chain_add(&walk->chain, (tc_layer){TC_LAYER_MAX_POOL, .size = side, .stride = side});
}

static tc_status pad(Walk *walk, const Onnx__Node *node) {
    DECLARE_CONSTANT(pads);
    DECLARE_CONSTANT(value);
    TRY(document_read_setting(&walk->document, node, "pads", 1, &pads));
    TRY(document_read_setting(&walk->document, node, "value", 2, &value));
    EXPECT((!node_attribute(node, "mode") || node_says(node, "mode", "constant")) &&
               (!value.count || value.values[0] == 0) && !node_has_input(node, 3),
           "only padding with zeros is supported");
    const size_t rank = walk->is_flat ? 2 : RANK;
    EXPECT(pads.count == 2 * rank, "its pads should be %zu numbers", 2 * rank);
    for (size_t i = 0; i < pads.count; i++) {
        const int axis = (int)(i % rank) - row_axis(walk);
        const float width = pads.values[i];
        if (walk->is_flat && i == 1 && width == 1 && shape_values(walk->chain.shape) == 1)
            walk->has_zero_score = true;
        else if (!walk->is_flat && axis >= 0 && axis < 2 && width >= 0 && width < NET_MOST_WINDOW)
            walk->margins[axis + i / rank * 2] = (int)width;
        else
            EXPECT(width == 0, "only a narrow margin round a map is supported");
    }
    return TC_OK;
}

/* ---- Dense layers and activations ---- */

static tc_status multiply(Walk *walk, const Onnx__Node *node) {
    DECLARE_CONSTANT(matrix);
    TRY(read_weights(walk, node, 2, &matrix));
    EXPECT(walk->is_flat && !node_integer(node, "transA", 0), "its input is not flattened");
    const bool is_transposed = node_integer(node, "transB", 0) != 0;
    const size_t inputs = matrix.extents[is_transposed];
    const size_t outputs = matrix.extents[!is_transposed];
    const size_t channels = walk->chain.shape.channels;
    const double arriving =
        (double)walk->chain.shape.height * walk->chain.shape.width * (double)channels;
    EXPECT((double)inputs == arriving, "it takes %zu values, and %.0f reach it", inputs, arriving);
    TRY(chain_add(&walk->chain, (tc_layer){TC_LAYER_DENSE, .outputs = (int)outputs}));

    const float gain = node_float(node, "alpha", 1);
    float *next = chain_last(&walk->chain)->values;
    for (size_t ours = 0; ours < inputs; ours++) {
        const size_t theirs = walk->has_channels_last
                                  ? ours
                                  : ours % channels * (inputs / channels) + ours / channels;
        const float *row = matrix.values + (is_transposed ? theirs : theirs * outputs);
        for (size_t output = 0; output < outputs; output++)
            *next++ = gain * row[is_transposed ? output * inputs : output];
    }
    return set_biases(walk, node, node_float(node, "beta", 1));
}

static tc_status activate(Walk *walk, const Onnx__Node *node) {
    const bool is_relu = strcmp(node->op_type, "Relu") == 0;
    return chain_add(&walk->chain, (tc_layer){.kind = is_relu ? TC_LAYER_RELU : TC_LAYER_TANH});
}

static void scale_all(Walk *walk, Affine affine) {
    for (int channel = 0; channel < walk->chain.shape.channels; channel++)
        chain_scale(&walk->chain, channel, affine);
}

/* Any bounds, such as ReLU6's, are those of hardtanh on another scale. */
static tc_status clip(Walk *walk, const Onnx__Node *node) {
    DECLARE_CONSTANT(low);
    DECLARE_CONSTANT(high);
    TRY(document_read_setting(&walk->document, node, "min", 1, &low));
    TRY(document_read_setting(&walk->document, node, "max", 2, &high));
    if (low.count == 1 && low.values[0] == 0 && high.count == 0)
        return chain_add(&walk->chain, (tc_layer){.kind = TC_LAYER_RELU});
    EXPECT(low.count == 1 && high.count == 1 && low.values[0] < high.values[0] &&
               low.values[0] >= -100 && high.values[0] <= 100,
           "it needs two bounds, between -100 and 100");
    const double radius = ((double)high.values[0] - low.values[0]) / 2;
    const double centre = low.values[0] + radius;
    scale_all(walk, (Affine){1 / radius, -centre / radius});
    TRY(chain_add(&walk->chain, (tc_layer){.kind = TC_LAYER_HARD_TANH}));
    scale_all(walk, (Affine){radius, centre});
    return TC_OK;
}

/* A classifier takes the softmax of the scores itself. */
static tc_status end(Walk *walk, const Onnx__Node *node) {
    const int64_t axis = node_integer(node, "axis", -1);
    const bool is_lone = walk->chain.shape.channels == 1 && !walk->has_zero_score;
    if (strcmp(node->op_type, "Sigmoid") == 0)
        EXPECT(is_lone && is_a_point(walk), "it is supported only at the end, on a single score");
    else
        EXPECT(!is_lone && is_a_point(walk) &&
                   (axis == channel_axis(walk) ||
                    (axis == -1 && (walk->is_flat || walk->has_channels_last))),
               "it is supported only at the end, over the classes");
    walk->has_ended = true;
    return TC_OK;
}

/* ---- Arithmetic ---- */

static bool is_by_channel(const Walk *walk, const Constant *constant) {
    const int rank = walk->is_flat ? 2 : RANK;
    const int axis = channel_axis(walk) - (rank - constant->rank);
    const int channels = walk->chain.shape.channels;
    return constant->rank <= rank &&
           (constant->count == 1 ||
            (axis >= 0 && constant->extents[axis] == channels &&
             constant->count == (size_t)channels && (!walk->is_flat || is_a_point(walk))));
}

static tc_status calculate(Walk *walk, const Onnx__Node *node) {
    const bool is_first = strcmp(node->input[0], walk->value) == 0;
    const char kind = node->op_type[0];
    DECLARE_CONSTANT(operand);
    TRY(document_read(&walk->document, node, is_first, &operand));
    EXPECT(is_by_channel(walk, &operand) && (is_first || kind != 'D'),
           "it is supported only with one number, or one for each channel");
    for (int channel = 0; channel < walk->chain.shape.channels; channel++) {
        const double number = operand.values[channel % operand.count];
        Affine affine = {1, number};
        if (kind == 'S')
            affine = is_first ? (Affine){1, -number} : (Affine){-1, number};
        else if (kind != 'A')
            affine = (Affine){kind == 'M' ? number : 1 / number, 0};
        chain_scale(&walk->chain, channel, affine);
    }
    return TC_OK;
}

static tc_status normalise_batch(Walk *walk, const Onnx__Node *node) {
    DECLARE_CONSTANT(scale);
    DECLARE_CONSTANT(shift);
    DECLARE_CONSTANT(mean);
    DECLARE_CONSTANT(variance);
    Constant *const parts[] = {&scale, &shift, &mean, &variance};
    const int channels = walk->chain.shape.channels;
    EXPECT(!node_integer(node, "training_mode", 0), "the net was exported in training mode");
    EXPECT(walk->is_flat ? is_a_point(walk) : !walk->has_channels_last,
           "it does not act on channels");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        TRY(document_read(&walk->document, node, i + 1, parts[i]));
        EXPECT(parts[i]->count == (size_t)channels, "it is not for %d channels", channels);
    }
    const double epsilon = node_float(node, "epsilon", 1e-5F);
    for (int i = 0; i < channels; i++) {
        const double gain = scale.values[i] / sqrt(variance.values[i] + epsilon);
        chain_scale(&walk->chain, i, (Affine){gain, shift.values[i] - gain * mean.values[i]});
    }
    return TC_OK;
}

static tc_status normalise_picture(Walk *walk, const Onnx__Node *node) {
    DECLARE_CONSTANT(scale);
    TRY(document_read(&walk->document, node, 1, &scale));
    bool is_plain = node == walk->document.model->graph->node[0] && !node_has_input(node, 2) &&
                    node_integer(node, "axis", -1) == 1 && node_float(node, "epsilon", 1) < 1e-9F;
    for (size_t i = 0; i < scale.count; i++)
        is_plain &= scale.values[i] == 1;
    EXPECT(is_plain, "it is supported only as the standardising of whole pictures");
    walk->is_by_picture = true;
    return TC_OK;
}

/* ---- Layouts ---- */

static tc_status transpose(Walk *walk, const Onnx__Node *node) {
    static const int orders[2][RANK] = {{0, 2, 3, 1}, {0, 3, 1, 2}};
    int order[RANK] = {0};
    TRY(node_integers(node, "perm", RANK, order));
    EXPECT(!walk->is_flat && memcmp(order, orders[walk->has_channels_last], sizeof order) == 0,
           "it is supported only between channels first and channels last");
    walk->has_channels_last = !walk->has_channels_last;
    return TC_OK;
}

static tc_status flatten(Walk *walk, const Onnx__Node *node) {
    EXPECT(node_integer(node, "axis", 1) == 1, "it mixes the pictures of a batch");
    walk->is_flat = true;
    return TC_OK;
}

static tc_status squeeze(Walk *walk, const Onnx__Node *node) {
    (void)node;
    EXPECT(is_a_point(walk), "it is supported only on a map of 1 x 1");
    walk->is_flat = true;
    return TC_OK;
}

static bool has_extents(const Constant *shape, int first, int second, int third) {
    const int extents[] = {first, second, third};
    for (int i = 0; i < 3; i++)
        if (shape->values[i + 1] != (float)extents[i] && shape->values[i + 1] != -1)
            return false;
    return true;
}

/* A shape that is worked out from the batch's size is taken to flatten. Were it otherwise, the next
 * dense layer would not fit. With one channel or one pixel, a reshape can stand for a transpose. */
static tc_status reshape(Walk *walk, const Onnx__Node *node) {
    DECLARE_CONSTANT(wanted);
    if (document_stores(&walk->document, node, 1))
        TRY(document_read(&walk->document, node, 1, &wanted));
    if (wanted.count <= 2) {
        walk->is_flat = true;
        return TC_OK;
    }
    const tc_shape shape = walk->chain.shape;
    EXPECT(wanted.count == RANK, "it is supported only to flatten");
    const bool fits[2] = {has_extents(&wanted, shape.channels, shape.height, shape.width),
                          has_extents(&wanted, shape.height, shape.width, shape.channels)};
    if (!fits[walk->has_channels_last]) {
        EXPECT(fits[!walk->has_channels_last] && (shape.channels == 1 || is_a_point(walk)),
               "it is supported only to flatten");
        walk->has_channels_last = !walk->has_channels_last;
    }
    walk->is_flat = false;
    return TC_OK;
}

static tc_status pass(Walk *walk, const Onnx__Node *node) {
    (void)walk;
    EXPECT(node_integer(node, "to", ONNX_FLOAT) == ONNX_FLOAT, "only float32 is supported");
    return TC_OK;
}

/* ---- The table ---- */

static const struct {
    const char *name;
    tc_status (*apply)(Walk *walk, const Onnx__Node *node);
} operators[] = {
    {"Add", calculate},
    {"AveragePool", pool_by_mean},
    {"BatchNormalization", normalise_batch},
    {"Cast", pass},
    {"Clip", clip},
    {"Conv", convolve},
    {"Div", calculate},
    {"Dropout", pass},
    {"Flatten", flatten},
    {"Gemm", multiply},
    {"GlobalAveragePool", pool_globally},
    {"GlobalMaxPool", pool_globally},
    {"Identity", pass},
    {"LayerNormalization", normalise_picture},
    {"LogSoftmax", end},
    {"MatMul", multiply},
    {"MaxPool", pool_by_most},
    {"Mul", calculate},
    {"Pad", pad},
    {"ReduceMax", pool_globally},
    {"ReduceMean", pool_globally},
    {"Relu", activate},
    {"Reshape", reshape},
    {"Sigmoid", end},
    {"Softmax", end},
    {"Squeeze", squeeze},
    {"Sub", calculate},
    {"Tanh", activate},
    {"Transpose", transpose},
};

tc_status operator_apply(Walk *walk, const Onnx__Node *node) {
    size_t index = 0;
    while (index < COUNT_OF(operators) && strcmp(node->op_type, operators[index].name) != 0)
        index++;
    EXPECT(index < COUNT_OF(operators) && (!*node->domain || strcmp(node->domain, "ai.onnx") == 0),
           "it is not supported");
    tc_status (*const apply)(Walk *, const Onnx__Node *) = operators[index].apply;
    EXPECT(strcmp(node->input[0], walk->value) == 0 || (apply == calculate && node->n_input == 2 &&
                                                        strcmp(node->input[1], walk->value) == 0),
           "it starts a second branch, and only a plain chain of layers can be imported");

    const int *margins = walk->margins;
    EXPECT(!(margins[0] || margins[1] || margins[2] || margins[3]) || apply == convolve ||
               apply == transpose || apply == reshape,
           "it follows a Pad, which is supported only before a Conv");
    EXPECT(apply == pass || apply == squeeze || apply == flatten ||
               (!walk->has_ended && (!walk->has_zero_score || apply == end)),
           "it follows a Sigmoid or Softmax, which are supported only at the end");
    return apply(walk, node);
}
