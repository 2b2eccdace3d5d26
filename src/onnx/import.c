/* From a graph to a classifier: its input, the walk along its nodes, and what it leaves unsaid. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "classify/classifier.h"
#include "core/memory.h"
#include "model/model.h"
#include "onnx/operators.h"
#include "tercet/onnx.h"

enum {
    MOST_ATTRIBUTES = 32,
    FIRST_ALLOWANCE = 1 << 23 /* of weights, beyond those that the file's own account for */
};

/* No standardising shrinks values from 0 to 1 this much; scaling bytes does. */
static const double gain_for_bytes = 1.0 / 16;

static tc_status find_input(const Document *document, const Onnx__ValueInfo **input) {
    const Onnx__Graph *graph = document->model->graph;
    size_t count = 0;
    for (size_t i = 0; i < graph->n_input; i++)
        if (!document_find(document, graph->input[i]->name)) {
            *input = graph->input[i];
            count++;
        }
    EXPECT(count == 1 && graph->n_output == 1,
           "it has %zu inputs and %zu outputs, and a classifier has one of each", count,
           graph->n_output);
    return TC_OK;
}

static tc_status choose_side(int64_t stated, int given, int *side) {
    EXPECT(stated > 0 || given > 0, "it leaves the size of pictures open, so that must be given");
    EXPECT(stated <= 0 || given == 0 || stated == given, "it is for pictures of another size");
    const int64_t chosen = stated > 0 ? stated : given;
    EXPECT(chosen <= NET_MOST_EXTENT, "its pictures are too large");
    *side = (int)chosen;
    return TC_OK;
}

static tc_status start(Walk *walk, const tc_onnx_options *options) {
    const Onnx__ValueInfo *input = NULL;
    TRY(find_input(&walk->document, &input));
    const Onnx__TensorType *type = input->type ? input->type->tensor_type : NULL;
    EXPECT(type && type->shape && type->shape->n_dim == 4,
           "its input should have four axes: the batch, channels, rows and columns");
    Onnx__Dimension *const *axes = type->shape->dim;
    walk->has_channels_last = axes[1]->dim_value != 1 && axes[1]->dim_value != 3;
    const int64_t channels = axes[walk->has_channels_last ? 3 : 1]->dim_value;
    EXPECT(channels == 1 || channels == 3, "its pictures should have 1 channel or 3");
    tc_shape shape = {.channels = (int)channels};
    TRY(choose_side(axes[2 - walk->has_channels_last]->dim_value, options->height, &shape.height));
    TRY(choose_side(axes[3 - walk->has_channels_last]->dim_value, options->width, &shape.width));
    chain_start(&walk->chain, shape);
    walk->chain.allowance = FIRST_ALLOWANCE;
    walk->value = input->name;
    walk->takes_bytes = type->elem_type == ONNX_UINT8;
    return TC_OK;
}

/* To be asked after each node, since a small deviation may later make up for dividing by 255. */
static bool has_scaled_bytes(const Chain *chain) {
    bool has_scaled = chain->count == 0;
    for (int i = 0; has_scaled && i < chain->input.channels; i++)
        has_scaled = fabs(chain->pending[i].gain) < gain_for_bytes;
    return has_scaled;
}

static tc_status step(Walk *walk, const Onnx__Node *node) {
    EXPECT(node->n_output > 0 && node->n_attribute <= MOST_ATTRIBUTES, "it is malformed");
    bool sees_pixels = false;
    for (size_t i = 0; i < node->n_input; i++)
        sees_pixels |= node_has_input(node, i) && !document_find(&walk->document, node->input[i]);
    if (!sees_pixels || strcmp(node->op_type, "Shape") == 0)
        return document_add(&walk->document, node);
    TRY(operator_apply(walk, node));
    walk->value = node->output[0];
    walk->takes_bytes |= has_scaled_bytes(&walk->chain);
    return TC_OK;
}

static tc_status follow(Walk *walk) {
    const Onnx__Graph *graph = walk->document.model->graph;
    for (size_t i = 0; i < graph->n_node; i++) {
        const tc_status status = step(walk, graph->node[i]);
        if (status != TC_OK)
            return FAIL(status, "operator %.40s (node %zu): %s", graph->node[i]->op_type, i + 1,
                        tc_error_message());
    }
    EXPECT(strcmp(walk->value, graph->output[0]->name) == 0, "its output is not its last layer's");
    return TC_OK;
}

/* The graph's own opening arithmetic, after what the options describe, as one mean and deviation.
 */
static tc_status preprocess(const Walk *walk, const tc_onnx_options *options,
                            Preprocessing *stored) {
    const Affine *opening = walk->chain.opening;
    const int channels = walk->chain.input.channels;
    bool is_said = options->white != 0;
    for (int i = 0; i < channels; i++)
        is_said |= options->mean[i] != 0 || options->deviation[i] != 0;
    double white = options->white != 0 ? options->white : 1;
    if (!is_said && walk->takes_bytes)
        white = UINT8_MAX;
    const bool is_by_picture = walk->is_by_picture || options->standardisation == TC_BY_PICTURE;
    stored->standardisation = is_by_picture ? TC_BY_PICTURE : TC_BY_TRAINING_SET;
    /* A range marks the preprocessing as settled, so that further training keeps it. */
    stored->high = 1;
    for (int i = 0; i < channels; i++) {
        EXPECT(!is_by_picture || (!is_said && opening[i].gain == 1 && opening[i].offset == 0),
               "pictures that are standardised one by one cannot be rescaled as well");
        const double deviation = options->deviation[i] != 0 ? options->deviation[i] : 1;
        const int ours = options->is_bgr ? channels - 1 - i : i;
        stored->deviation[ours] = deviation / (white * opening[i].gain);
        stored->mean[ours] =
            (options->mean[i] - opening[i].offset * deviation / opening[i].gain) / white;
        EXPECT(fabs(stored->mean[ours]) < 1e9 && fabs(log10(fabs(stored->deviation[ours]))) < 9,
               "the scaling of its pictures is out of range");
    }
    if (!is_said && !is_by_picture)
        listener_tell(options->listener, "taking the graph's input to be 0 for black, %g for white",
                      white);
    return TC_OK;
}

/* Nothing before the first weights mixes channels, so it is enough to exchange those. */
static void exchange_red_and_blue(Chain *chain) {
    for (const Weights *first = chain->weights; first < chain->weights + chain->count; first++) {
        if (!first->values)
            continue;
        for (size_t input = 0; input < first->inputs; input += 3)
            for (size_t output = 0; output < first->outputs; output++) {
                float *blue = first->values + input * first->outputs + output;
                const float red = blue[2 * first->outputs];
                blue[2 * first->outputs] = *blue;
                *blue = red;
            }
        return;
    }
}

/* Leaves NULL for a file that Tercet did not write. */
static tc_status read_own_description(const Onnx__Model *model, json_t **description) {
    for (size_t i = 0; i < model->n_metadata_props; i++) {
        const Onnx__Entry *entry = model->metadata_props[i];
        if (strcmp(entry->key, ONNX_DESCRIPTION_KEY) == 0)
            return model_parse_json(entry->value, strlen(entry->value), description);
    }
    return TC_OK;
}

static tc_status assemble(Walk *walk, const tc_onnx_options *options, json_t *description,
                          tc_classifier **classifier) {
    const int count = walk->chain.shape.channels > 1 ? walk->chain.shape.channels : 2;
    EXPECT(count <= TC_MOST_CLASSES, "it has more than %d classes", TC_MOST_CLASSES);
    EXPECT(!options->classes || options->class_count == count,
           "it has %d classes, and %d are named", count, options->class_count);
    char numbers[TC_MOST_CLASSES][12];
    const char *classes[TC_MOST_CLASSES];
    for (int i = 0; i < count; i++) {
        snprintf(numbers[i], sizeof *numbers, "%d", i);
        classes[i] = options->classes ? options->classes[i] : numbers[i];
        if (description && !options->classes)
            TRY(model_unpack(json_array_get(json_object_get(description, "classes"), i), "s",
                             &classes[i]));
    }
    if (!description && !options->classes)
        listener_tell(options->listener, "its classes have no names, so they are called 0 to %d",
                      count - 1);
    tc_ct_window window = options->window;
    if (description && window.width == 0)
        TRY(model_unpack(description, "{s{s{sF sF}}}", "preprocessing", "window", "level",
                         &window.level, "width", &window.width));
    tc_net *net;
    TRY(chain_finish(&walk->chain, &net));
    return classifier_assemble(net, options->app, classes, count, window, classifier);
}

/* The positive class keeps its place when the classes get new names. */
static tc_status rename_positive(json_t *description, const tc_onnx_options *options) {
    const json_t *names = json_object_get(description, "classes");
    for (int i = 0; i < options->class_count; i++)
        if (json_equal(json_array_get(names, i), json_object_get(description, "positive")))
            return json_string_set(json_object_get(description, "positive"), options->classes[i]) ==
                           0
                       ? TC_OK
                       : FAIL(TC_OUT_OF_MEMORY, "out of memory for the name of a class");
    return TC_OK;
}

static tc_status convert(Walk *walk, const tc_onnx_options *options, tc_classifier **classifier) {
    walk->document.output = options->output;
    TRY(start(walk, options));
    TRY(follow(walk));
    if (options->is_bgr && walk->chain.input.channels == 3)
        exchange_red_and_blue(&walk->chain);
    json_auto_t *description = NULL;
    TRY(read_own_description(walk->document.model, &description));
    TRY(assemble(walk, options, description, classifier));
    if (!description)
        return preprocess(walk, options, &(*classifier)->preprocessing);

    tc_onnx_options own = *options;
    own.listener.notice = NULL;
    walk->takes_bytes = false;
    Preprocessing *stored = &(*classifier)->preprocessing;
    TRY(preprocess(walk, &own, stored));
    TRY(model_unpack(description, "{s{s{sF sF sF}}}", "preprocessing", "training_range", "low",
                     &stored->low, "high", &stored->high, "span", &stored->span));
    if (options->classes)
        TRY(rename_positive(description, options));
    return classifier_unpack_decision(description, *classifier);
}

tc_status tc_onnx_import(const char *path, const tc_onnx_options *options,
                         tc_classifier **classifier) {
    *classifier = NULL;
    AUTO_FREE Walk *walk = NULL;
    TRY(ALLOCATE(walk, 1));
    tc_status status = document_open(&walk->document, path);
    if (status == TC_OK) {
        status = convert(walk, options ? options : &(tc_onnx_options){0}, classifier);
        if (status != TC_OK)
            status = FAIL(status == TC_INVALID ? TC_BAD_DATA : status, "%s: %s", path,
                          tc_error_message());
    }
    chain_release(&walk->chain);
    document_close(&walk->document);
    return classifier_keep_if_ok(status, classifier);
}
