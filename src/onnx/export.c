/* From a classifier to a graph: its preprocessing, its layers and its softmax. */
#include <stdio.h>
#include <string.h>

#include "classify/classifier.h"
#include "core/file.h"
#include "core/memory.h"
#include "net/net.h"
#include "onnx/schema.h"
#include "tercet/onnx.h"

enum {
    IR_VERSION = 8,
    OPERATOR_SET = 17,
    MOST_STEPS = 2 * NET_MOST_LAYERS + 6,
    MOST_CONSTANTS = 2,
    MOST_ATTRIBUTES = 3,
    NAME_BYTES = 32
};

/* protobuf-c's messages point to their parts. These hold them. */
typedef struct Stored {
    Onnx__Tensor tensor;
    int64_t extents[4];
    char name[NAME_BYTES];
} Stored;

typedef struct Step {
    Onnx__Node node;
    char result[NAME_BYTES], *inputs[1 + MOST_CONSTANTS], *output;
    Stored constants[MOST_CONSTANTS];
    Onnx__Attribute attributes[MOST_ATTRIBUTES], *attribute_list[MOST_ATTRIBUTES];
    int64_t numbers[MOST_ATTRIBUTES][4];
} Step;

typedef struct Port {
    Onnx__ValueInfo value, *list;
    Onnx__Type type;
    Onnx__TensorType tensor;
    Onnx__Shape shape;
    Onnx__Dimension axes[4], *axis_list[4];
} Port;

typedef struct Writer {
    Onnx__Graph graph;
    Step steps[MOST_STEPS], *last;
    Onnx__Node *nodes[MOST_STEPS];
    Onnx__Tensor *tensors[MOST_STEPS * MOST_CONSTANTS];
    Port input, output;
    bool is_flat;
} Writer;

/* ---- Messages ---- */

/* The batch's axis, and then `rank` others. */
static void describe_port(Port *port, char *name, int rank, const int *extents) {
    *port = (Port){ONNX__VALUE_INFO__INIT, &port->value, ONNX__TYPE__INIT, ONNX__TENSOR_TYPE__INIT,
                   .shape = ONNX__SHAPE__INIT};
    for (int i = 0; i <= rank; i++) {
        onnx__dimension__init(port->axis_list[i] = &port->axes[i]);
        port->axes[i].has_dim_value = i > 0;
        port->axes[i].dim_value = i > 0 ? extents[i - 1] : 0;
    }
    port->axes[0].dim_param = "count";
    port->shape.n_dim = rank + 1;
    port->shape.dim = port->axis_list;
    port->tensor.has_elem_type = true;
    port->tensor.elem_type = ONNX_FLOAT;
    port->tensor.shape = &port->shape;
    port->type.tensor_type = &port->tensor;
    port->value.name = name;
    port->value.type = &port->type;
}

/* Adds a node that takes the last one's result. The calls below furnish it. */
static void add_node(Writer *writer, char *type) {
    Step *step = &writer->steps[writer->graph.n_node];
    snprintf(step->result, NAME_BYTES, "%.20s_%d", type, (int)writer->graph.n_node);
    step->inputs[0] = writer->last ? writer->last->output : writer->input.value.name;
    step->output = step->result;
    onnx__node__init(&step->node);
    step->node.op_type = type;
    step->node.n_input = step->node.n_output = 1;
    step->node.input = step->inputs;
    step->node.output = &step->output;
    step->node.attribute = step->attribute_list;
    writer->nodes[writer->graph.n_node++] = &step->node;
    writer->last = step;
}

static Onnx__Attribute *add_attribute(Writer *writer, char *name, int type) {
    Step *step = writer->last;
    const size_t index = step->node.n_attribute++;
    Onnx__Attribute *attribute = step->attribute_list[index] = &step->attributes[index];
    onnx__attribute__init(attribute);
    attribute->name = name;
    attribute->has_type = true;
    attribute->type = type;
    attribute->has_f = type == ONNX_ATTRIBUTE_FLOAT;
    attribute->has_i = type == ONNX_ATTRIBUTE_INT;
    attribute->ints = step->numbers[index];
    return attribute;
}

static void add_repeated(Writer *writer, char *name, size_t count, int value) {
    Onnx__Attribute *attribute = add_attribute(writer, name, ONNX_ATTRIBUTE_INTS);
    while (attribute->n_ints < count)
        attribute->ints[attribute->n_ints++] = value;
}

/* Gives the constant's zeroed values to be filled in, or NULL if memory has run out. */
static void *add_constant(Writer *writer, int type, int rank, const int *extents) {
    Step *step = writer->last;
    Stored *stored = &step->constants[step->node.n_input - 1];
    snprintf(stored->name, NAME_BYTES, "constant_%d", (int)writer->graph.n_initializer);
    step->inputs[step->node.n_input++] = stored->name;
    size_t bytes = type == ONNX_INT64 ? sizeof(int64_t) : sizeof(float);
    for (int axis = 0; axis < rank; axis++) {
        stored->extents[axis] = extents[axis];
        bytes *= extents[axis];
    }
    Onnx__Tensor *tensor = writer->tensors[writer->graph.n_initializer++] = &stored->tensor;
    onnx__tensor__init(tensor);
    tensor->name = stored->name;
    tensor->n_dims = rank;
    tensor->dims = stored->extents;
    tensor->has_data_type = tensor->has_raw_data = true;
    tensor->data_type = type;
    tensor->raw_data = (ProtobufCBinaryData){bytes, memory_zeroed(1, bytes)};
    return tensor->raw_data.data;
}

static tc_status add_copy(Writer *writer, int type, int rank, const int *extents,
                          const void *values) {
    void *copy = add_constant(writer, type, rank, extents);
    if (!copy)
        return TC_OUT_OF_MEMORY;
    memcpy(copy, values, writer->tensors[writer->graph.n_initializer - 1]->raw_data.len);
    return TC_OK;
}

/* ---- The graph ---- */

static tc_status standardise(Writer *writer, const Preprocessing *stored, tc_shape input) {
    if (stored->standardisation == TC_BY_PICTURE) {
        add_node(writer, "LayerNormalization");
        add_attribute(writer, "axis", ONNX_ATTRIBUTE_INT)->i = 1;
        add_attribute(writer, "epsilon", ONNX_ATTRIBUTE_FLOAT)->f = 1e-10F;
        float *ones =
            add_constant(writer, ONNX_FLOAT, 3, (int[]){input.channels, input.height, input.width});
        for (size_t i = 0; ones && i < shape_values(input); i++)
            ones[i] = 1;
        return ones ? TC_OK : TC_OUT_OF_MEMORY;
    }
    float means[CLASSIFIER_MOST_CHANNELS];
    float deviations[CLASSIFIER_MOST_CHANNELS];
    for (int i = 0; i < CLASSIFIER_MOST_CHANNELS; i++) {
        means[i] = (float)stored->mean[i];
        deviations[i] = (float)stored->deviation[i];
    }
    const int extents[] = {input.channels, 1, 1};
    add_node(writer, "Sub");
    TRY(add_copy(writer, ONNX_FLOAT, 3, extents, means));
    add_node(writer, "Div");
    return add_copy(writer, ONNX_FLOAT, 3, extents, deviations);
}

/* Ours are [place][channel][output], and ONNX's [output][channel][place]. */
static tc_status add_weights(Writer *writer, const tc_net *net, size_t index) {
    const tc_layer *layer = &net->layers[index];
    const tc_tensor *ours = net_tensor_of(net, index, TENSOR_WEIGHT);
    const int channels = net->shapes[index].channels;
    const int inputs = (int)ours->count / layer->outputs;
    const int places = inputs / channels;
    float *theirs = layer->kind == TC_LAYER_DENSE
                        ? add_constant(writer, ONNX_FLOAT, 2, (int[]){layer->outputs, inputs})
                        : add_constant(writer, ONNX_FLOAT, 4,
                                       (int[]){layer->outputs, channels, layer->size, layer->size});
    if (!theirs)
        return TC_OUT_OF_MEMORY;
    const float *next = ours->values;
    for (int place = 0; place < places; place++)
        for (int channel = 0; channel < channels; channel++)
            for (int output = 0; output < layer->outputs; output++)
                theirs[(output * channels + channel) * places + place] = *next++;
    return add_copy(writer, ONNX_FLOAT, 1, &layer->outputs,
                    net_tensor_of(net, index, TENSOR_BIAS)->values);
}

static void flatten(Writer *writer) {
    if (!writer->is_flat)
        add_node(writer, "Flatten");
    writer->is_flat = true;
}

static tc_status add_window(Writer *writer, char *type, const tc_net *net, size_t index) {
    const tc_layer *layer = &net->layers[index];
    if (writer->is_flat) {
        add_node(writer, "Reshape");
        TRY(add_copy(writer, ONNX_INT64, 1, (int[]){4},
                     (int64_t[]){-1, net->shapes[index].channels, 1, 1}));
    }
    writer->is_flat = false;
    add_node(writer, type);
    add_repeated(writer, "kernel_shape", 2, layer->size);
    add_repeated(writer, "strides", 2, layer->stride);
    add_repeated(writer, "pads", 4, layer->padding);
    return TC_OK;
}

static tc_status add_layer(Writer *writer, const tc_net *net, size_t index) {
    const tc_layer *layer = &net->layers[index];
    switch (layer->kind) {
    case TC_LAYER_CONVOLUTION:
        TRY(add_window(writer, "Conv", net, index));
        return add_weights(writer, net, index);
    case TC_LAYER_DENSE:
        flatten(writer);
        add_node(writer, "Gemm");
        add_attribute(writer, "transB", ONNX_ATTRIBUTE_INT)->i = 1;
        return add_weights(writer, net, index);
    case TC_LAYER_MAX_POOL:
        return add_window(writer, "MaxPool", net, index);
    case TC_LAYER_AVERAGE_POOL:
        return add_window(writer, "AveragePool", net, index);
    case TC_LAYER_GLOBAL_POOL:
        add_node(writer, writer->is_flat ? "Identity" : "GlobalAveragePool");
        break;
    case TC_LAYER_RELU:
        add_node(writer, "Relu");
        break;
    case TC_LAYER_TANH:
        add_node(writer, "Tanh");
        break;
    case TC_LAYER_HARD_TANH:
        add_node(writer, "Clip");
        TRY(add_copy(writer, ONNX_FLOAT, 0, NULL, &(float){-1}));
        return add_copy(writer, ONNX_FLOAT, 0, NULL, &(float){1});
    case TC_LAYER_DROPOUT:
    case TC_LAYER_BATCH_NORM:
        break;
    }
    return TC_OK;
}

/* `net` has had its batch normalisations folded. */
static tc_status draw(Writer *writer, const tc_classifier *classifier, const tc_net *net) {
    const tc_shape input = net->info.input;
    describe_port(&writer->input, "images", 3, (int[]){input.channels, input.height, input.width});
    describe_port(&writer->output, "probabilities", 1, &classifier->info.class_count);
    Onnx__Graph *graph = &writer->graph;
    onnx__graph__init(graph);
    graph->name = "classifier";
    graph->node = writer->nodes;
    graph->initializer = writer->tensors;
    graph->n_input = graph->n_output = 1;
    graph->input = &writer->input.list;
    graph->output = &writer->output.list;

    TRY(standardise(writer, &classifier->preprocessing, input));
    for (size_t i = 0; i < net->info.layer_count; i++)
        TRY(add_layer(writer, net, i));
    flatten(writer);
    if (net->info.outputs == 1) {
        add_node(writer, "Pad"); /* class 0 scores 0 */
        TRY(add_copy(writer, ONNX_INT64, 1, (int[]){4}, (int64_t[]){0, 1, 0, 0}));
    }
    add_node(writer, "Softmax");
    writer->last->output = writer->output.value.name;
    return TC_OK;
}

static tc_status save(Onnx__Graph *graph, char *description, const char *path) {
    Onnx__OperatorSet set = ONNX__OPERATOR_SET__INIT;
    set.has_version = true;
    set.version = OPERATOR_SET;
    Onnx__Entry entry = ONNX__ENTRY__INIT;
    entry.key = ONNX_DESCRIPTION_KEY;
    entry.value = description;
    Onnx__Model model = ONNX__MODEL__INIT;
    model.has_ir_version = true;
    model.ir_version = IR_VERSION;
    model.producer_name = "Tercet";
    model.producer_version = (char *)tc_version();
    model.graph = graph;
    model.n_opset_import = model.n_metadata_props = 1;
    model.opset_import = (Onnx__OperatorSet *[]){&set};
    model.metadata_props = (Onnx__Entry *[]){&entry};
    AUTO_FREE uint8_t *bytes = NULL;
    TRY(ALLOCATE(bytes, onnx__model__get_packed_size(&model)));
    return file_replace(path, bytes, onnx__model__pack(&model, bytes));
}

/* Jansson leaves out a key, and says nothing, if memory for its own buffer runs out. */
static tc_status describe(const tc_classifier *classifier, char **text) {
    json_auto_t *description = classifier_pack_description(classifier);
    const size_t size = json_dumpb(description, NULL, 0, JSON_COMPACT);
    TRY(ALLOCATE(*text, size + 1));
    if (size == 0 || json_dumpb(description, *text, size, JSON_COMPACT) != size)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory for the model's description");
    return TC_OK;
}

tc_status tc_onnx_export(const tc_classifier *classifier, const char *path) {
    if (classifier->info.net->info.is_int8)
        return FAIL(TC_BAD_DATA,
                    "an int8 model cannot be exported; export the one it was made from");
    AUTO_FREE Writer *writer = NULL;
    TRY(ALLOCATE(writer, 1));
    AUTO_FREE char *text = NULL;
    TRY(describe(classifier, &text));
    tc_net *net;
    TRY(tc_net_copy(classifier->info.net, &net));
    net_fold_batch_norms(net);
    tc_status status = draw(writer, classifier, net);
    if (status == TC_OK)
        status = save(&writer->graph, text, path);
    for (size_t i = 0; i < writer->graph.n_initializer; i++)
        memory_free(writer->tensors[i]->raw_data.data);
    tc_net_destroy(net);
    return status;
}
