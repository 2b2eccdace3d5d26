/* An ONNX file in memory: its nodes' attributes and its constants. Nothing in it is trusted. */
#ifndef TERCET_ONNX_DOCUMENT_H
#define TERCET_ONNX_DOCUMENT_H

#include <jansson.h>
#include <stdbool.h>

#include "core/status.h"
#include "onnx/schema.h"

enum {
    DOCUMENT_MOST_NODES = 2048,
    CONSTANT_MOST_RANK = 4
};

/* Fails for a graph that is unsound, or that we cannot follow. */
#define EXPECT(condition, ...)                                                                     \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return FAIL(TC_BAD_DATA, __VA_ARGS__);                                                 \
    } while (0)

/* A value that does not depend on the pixels: a stored tensor, or else a node's result. */
typedef struct Source {
    const Onnx__Tensor *tensor;
    const Onnx__Node *node;
} Source;

typedef struct Document {
    const char *path;
    const char *output; /* a file that must not hold the weights, or NULL */
    Onnx__Model *model;
    ProtobufCAllocator allocator;
    uint64_t allowance; /* the bytes that the parser may still ask for */
    bool ran_out;       /* of memory, which the parser would report as damage */
    json_t *index;      /* from names to places in `sources` */
    Source sources[2 * DOCUMENT_MOST_NODES];
    size_t source_count, values_read;
} Document;

/* Close the document, which starts zeroed, whether or not this succeeds. */
tc_status document_open(Document *document, const char *path);
void document_close(Document *document);

/* NULL unless the name is that of a value that does not depend on the pixels. */
const Source *document_find(const Document *document, const char *name);

/* Takes note of a node that the pixels do not reach. */
tc_status document_add(Document *document, const Onnx__Node *node);

/* Integers are given as floats. All values are finite, and there may be none. */
typedef struct Constant {
    int rank, extents[CONSTANT_MOST_RANK];
    size_t count;
    float *values;
} Constant;

/* Declares a constant that is freed when its scope ends. */
#define DECLARE_CONSTANT(name) __attribute__((cleanup(constant_release))) Constant name = {0}
void constant_release(Constant *constant);

/* Whether the node's input is there, and its value is stored in the file. */
bool document_stores(const Document *document, const Onnx__Node *node, size_t input);
tc_status document_read(Document *document, const Onnx__Node *node, size_t input,
                        Constant *constant);

/* Reads what older operator sets give as an attribute, and newer ones as an input. If the node has
 * neither, the constant is left empty. */
tc_status document_read_setting(Document *document, const Onnx__Node *node, const char *attribute,
                                size_t input, Constant *constant);

bool node_has_input(const Onnx__Node *node, size_t input);
const Onnx__Attribute *node_attribute(const Onnx__Node *node, const char *name);
int64_t node_integer(const Onnx__Node *node, const char *name, int64_t usual);
float node_float(const Onnx__Node *node, const char *name, float usual);
bool node_says(const Onnx__Node *node, const char *name, const char *text);

/* Reads exactly `count` small numbers that are not negative. Without the attribute, `values` stay.
 */
tc_status node_integers(const Onnx__Node *node, const char *name, size_t count, int *values);

#endif
