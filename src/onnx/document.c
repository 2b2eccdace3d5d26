#include "onnx/document.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/file.h"
#include "core/finite.h"
#include "core/memory.h"
#include "net/net.h"

enum {
    MOST_FILE_BYTES = (1 << 30) + (1 << 20),
    SPARE_PARSER_BYTES = 32 << 20,
    OLDEST_OPERATOR_SET = 7 /* before it, broadcasting meant something else */
};

/* ---- Parsing ---- */

/* Two bytes of a file can ask for a message of a hundred, so the parser has an allowance. */
static void *allocate(void *context, size_t bytes) {
    Document *document = context;
    if (bytes >= document->allowance) {
        document->allowance = 0;
        return NULL;
    }
    document->allowance -= bytes;
    void *memory = memory_zeroed(1, bytes);
    document->ran_out |= !memory;
    return memory;
}

static void release(void *context, void *memory) {
    (void)context;
    memory_free(memory);
}

static tc_status add_source(Document *document, const char *name, Source source) {
    EXPECT(name && !document_find(document, name), "a constant has no name of its own");
    const json_int_t place = (json_int_t)document->source_count;
    if (json_object_set_new_nocheck(document->index, name, json_integer(place)) != 0)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory for the names of constants");
    document->sources[document->source_count++] = source;
    return TC_OK;
}

static tc_status index_model(Document *document) {
    const Onnx__Model *model = document->model;
    EXPECT(model && model->graph && model->n_opset_import, "not an ONNX file, or a damaged one");
    for (size_t i = 0; i < model->n_opset_import; i++)
        EXPECT(*model->opset_import[i]->domain ||
                   model->opset_import[i]->version >= OLDEST_OPERATOR_SET,
               "its operator set is older than %d", OLDEST_OPERATOR_SET);
    const Onnx__Graph *graph = model->graph;
    if (graph->n_node > DOCUMENT_MOST_NODES || graph->n_initializer > DOCUMENT_MOST_NODES)
        return FAIL(TC_TOO_LARGE, "it is past the limit of %d nodes or tensors",
                    DOCUMENT_MOST_NODES);
    document->index = json_object();
    if (!document->index)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory for the names of constants");
    for (size_t i = 0; i < graph->n_initializer; i++)
        TRY(add_source(document, graph->initializer[i]->name,
                       (Source){.tensor = graph->initializer[i]}));
    return TC_OK;
}

tc_status document_open(Document *document, const char *path) {
    AUTO_FREE char *contents = NULL;
    size_t size;
    TRY(file_read(path, MOST_FILE_BYTES, &contents, &size));
    document->path = path;
    document->allowance = 2 * (uint64_t)size + SPARE_PARSER_BYTES;
    document->allocator = (ProtobufCAllocator){allocate, release, document};
    document->model = onnx__model__unpack(&document->allocator, size, (const uint8_t *)contents);
    if (document->allowance == 0)
        return FAIL(TC_TOO_LARGE, "%s: has far more parts than a chain of layers needs", path);
    const tc_status status = document->ran_out ? TC_OUT_OF_MEMORY : index_model(document);
    return status == TC_OK ? TC_OK : FAIL(status, "%s: %s", path, tc_error_message());
}

void document_close(Document *document) {
    onnx__model__free_unpacked(document->model, &document->allocator);
    json_decref(document->index);
}

/* ---- Attributes ---- */

bool node_has_input(const Onnx__Node *node, size_t input) {
    return input < node->n_input && *node->input[input];
}

const Onnx__Attribute *node_attribute(const Onnx__Node *node, const char *name) {
    for (size_t i = 0; i < node->n_attribute; i++)
        if (strcmp(node->attribute[i]->name, name) == 0)
            return node->attribute[i];
    return NULL;
}

int64_t node_integer(const Onnx__Node *node, const char *name, int64_t usual) {
    const Onnx__Attribute *attribute = node_attribute(node, name);
    return attribute ? attribute->i : usual;
}

float node_float(const Onnx__Node *node, const char *name, float usual) {
    const Onnx__Attribute *attribute = node_attribute(node, name);
    return attribute ? attribute->f : usual;
}

bool node_says(const Onnx__Node *node, const char *name, const char *text) {
    const Onnx__Attribute *attribute = node_attribute(node, name);
    return attribute && attribute->s.len == strlen(text) &&
           memcmp(attribute->s.data, text, attribute->s.len) == 0;
}

tc_status node_integers(const Onnx__Node *node, const char *name, size_t count, int *values) {
    const Onnx__Attribute *attribute = node_attribute(node, name);
    EXPECT(!attribute || attribute->n_ints == count, "its %s should be %zu numbers", name, count);
    for (size_t i = 0; attribute && i < count; i++) {
        EXPECT(attribute->ints[i] >= 0 && attribute->ints[i] <= NET_MOST_EXTENT,
               "its %s are out of range", name);
        values[i] = (int)attribute->ints[i];
    }
    return TC_OK;
}

/* ---- Constants ---- */

const Source *document_find(const Document *document, const char *name) {
    const json_t *place = json_object_get(document->index, name);
    return place ? &document->sources[json_integer_value(place)] : NULL;
}

static bool is_a_copy(const Onnx__Node *node) {
    return strcmp(node->op_type, "Identity") == 0 || strcmp(node->op_type, "CastLike") == 0 ||
           (strcmp(node->op_type, "Cast") == 0 && node_integer(node, "to", 0) == ONNX_FLOAT);
}

/* Nothing is computed here. Exporters fold what a weight depends on, and leave only arithmetic on
 * shapes, whose results we can do without. */
tc_status document_add(Document *document, const Onnx__Node *node) {
    const Source *original =
        is_a_copy(node) && node->n_input ? document_find(document, node->input[0]) : NULL;
    const Onnx__Attribute *value =
        strcmp(node->op_type, "Constant") == 0 ? node_attribute(node, "value") : NULL;
    return add_source(document, node->output[0],
                      original ? *original : (Source){value ? value->t : NULL, node});
}

static const char *external_value(const Onnx__Tensor *tensor, const char *key) {
    for (size_t i = 0; i < tensor->n_external_data; i++)
        if (strcmp(tensor->external_data[i]->key, key) == 0)
            return tensor->external_data[i]->value;
    return "";
}

/* A stranger's model must not be able to copy the user's other files into its weights. */
static tc_status read_external(const Document *document, const Onnx__Tensor *tensor, size_t size,
                               uint8_t **bytes) {
    const char *name = external_value(tensor, "location");
    EXPECT(*name && *name != '.' && !strchr(name, '/'),
           "weights may lie only beside the model, not in \"%.80s\"", name);
    const char *slash = strrchr(document->path, '/');
    AUTO_FREE char *path = memory_printf("%.*s%s", slash ? (int)(slash + 1 - document->path) : 0,
                                         document->path, name);
    if (!path)
        return TC_OUT_OF_MEMORY;
    struct stat facts;
    EXPECT(lstat(path, &facts) == 0 && S_ISREG(facts.st_mode),
           "its weights are in %.200s, which is missing or not a regular file", path);
    EXPECT(!file_is_same(document->output, path),
           "its weights are in %.200s, which will not be overwritten", path);
    const long long offset = strtoll(external_value(tensor, "offset"), NULL, 10);
    EXPECT(offset >= 0 && (long long)size <= facts.st_size - offset, "%s is cut short", path);
    TRY(ALLOCATE(*bytes, size));
    return file_read_part(path, offset, *bytes, size);
}

static float value_at(const uint8_t *bytes, int type) {
    union {
        float real;
        int32_t narrow;
        int64_t wide;
    } value;
    memcpy(&value, bytes, type == ONNX_INT64 ? sizeof value.wide : sizeof value.narrow);
    if (type == ONNX_FLOAT)
        return value.real;
    return type == ONNX_INT64 ? (float)value.wide : (float)value.narrow;
}

static ProtobufCBinaryData stored_bytes(const Onnx__Tensor *tensor) {
    if (tensor->has_raw_data)
        return tensor->raw_data;
    if (tensor->data_type == ONNX_FLOAT)
        return (ProtobufCBinaryData){tensor->n_float_data * 4, (uint8_t *)tensor->float_data};
    if (tensor->data_type == ONNX_INT32)
        return (ProtobufCBinaryData){tensor->n_int32_data * 4, (uint8_t *)tensor->int32_data};
    return (ProtobufCBinaryData){tensor->n_int64_data * 8, (uint8_t *)tensor->int64_data};
}

static tc_status read_tensor(Document *document, const Onnx__Tensor *tensor, Constant *constant) {
    const int type = tensor->data_type;
    EXPECT(type == ONNX_FLOAT || type == ONNX_INT32 || type == ONNX_INT64,
           "a constant is of ONNX's type %d; export the net in float32", type);
    EXPECT(tensor->n_dims <= CONSTANT_MOST_RANK, "a constant has %zu axes", tensor->n_dims);
    double count = 1;
    for (size_t axis = 0; axis < tensor->n_dims; axis++) {
        EXPECT(tensor->dims[axis] >= 0 && tensor->dims[axis] <= NET_MOST_VALUES,
               "a constant's extent is out of range");
        count *= constant->extents[constant->rank++] = (int)tensor->dims[axis];
    }
    if ((double)document->values_read + count > NET_MOST_VALUES)
        return FAIL(TC_TOO_LARGE, "the net is past the limit of %d weights", NET_MOST_VALUES);
    document->values_read += constant->count = (size_t)count;

    const size_t width = type == ONNX_INT64 ? 8 : 4;
    const size_t size = constant->count * width;
    AUTO_FREE uint8_t *external = NULL;
    if (tensor->n_external_data)
        TRY(read_external(document, tensor, size, &external));
    const ProtobufCBinaryData bytes =
        external ? (ProtobufCBinaryData){size, external} : stored_bytes(tensor);
    EXPECT(bytes.len == size, "a constant has %zu bytes, and its shape needs %zu", bytes.len, size);
    TRY(ALLOCATE(constant->values, constant->count));
    for (size_t i = 0; i < constant->count; i++)
        constant->values[i] = value_at(bytes.data + i * width, type);
    return TC_OK;
}

/* A number or a list, as the tensor that it stands for. */
static tc_status read_attribute(Document *document, const Onnx__Attribute *attribute,
                                Constant *constant) {
    float real = attribute->f;
    int64_t whole = attribute->i;
    const bool is_real = attribute->type == ONNX_ATTRIBUTE_FLOAT || attribute->n_floats;
    int64_t count = (int64_t)(attribute->n_floats + attribute->n_ints);
    const Onnx__Tensor tensor = {.n_dims = count > 0,
                                 .dims = &count,
                                 .data_type = is_real ? ONNX_FLOAT : ONNX_INT64,
                                 .n_float_data = count ? attribute->n_floats : 1,
                                 .float_data = count ? attribute->floats : &real,
                                 .n_int64_data = count ? attribute->n_ints : 1,
                                 .int64_data = count ? attribute->ints : &whole};
    return read_tensor(document, &tensor, constant);
}

static bool is_stored(const Source *source) {
    return source->tensor ||
           (strcmp(source->node->op_type, "Constant") == 0 && source->node->n_attribute == 1 &&
            strncmp(source->node->attribute[0]->name, "value_", strlen("value_")) == 0);
}

bool document_stores(const Document *document, const Onnx__Node *node, size_t input) {
    const Source *source =
        node_has_input(node, input) ? document_find(document, node->input[input]) : NULL;
    return source && is_stored(source);
}

tc_status document_read(Document *document, const Onnx__Node *node, size_t input,
                        Constant *constant) {
    EXPECT(node_has_input(node, input), "its input %zu is missing", input + 1);
    const Source *source = document_find(document, node->input[input]);
    EXPECT(source, "it joins two branches, and only a plain chain of layers can be imported");
    EXPECT(is_stored(source), "its input %zu is computed by the operator %.40s, not stored",
           input + 1, source->node->op_type);
    TRY(source->tensor ? read_tensor(document, source->tensor, constant)
                       : read_attribute(document, source->node->attribute[0], constant));
    EXPECT(all_finite(constant->values, constant->count), "its input %zu is not finite", input + 1);
    return TC_OK;
}

tc_status document_read_setting(Document *document, const Onnx__Node *node, const char *attribute,
                                size_t input, Constant *constant) {
    const Onnx__Attribute *given = node_attribute(node, attribute);
    if (given)
        return read_attribute(document, given, constant);
    return node_has_input(node, input) ? document_read(document, node, input, constant) : TC_OK;
}

void constant_release(Constant *constant) {
    memory_free(constant->values);
}
