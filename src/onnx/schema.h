/* The generated messages, and the numbers of ONNX's enumerations. */
#ifndef TERCET_ONNX_SCHEMA_H
#define TERCET_ONNX_SCHEMA_H

#include <onnx.pb-c.h>

enum {
    ONNX_FLOAT = 1,
    ONNX_UINT8 = 2,
    ONNX_INT32 = 6,
    ONNX_INT64 = 7
};

enum {
    ONNX_ATTRIBUTE_FLOAT = 1,
    ONNX_ATTRIBUTE_INT = 2,
    ONNX_ATTRIBUTE_INTS = 7
};

/* Under this key, a file's metadata holds the description that a model file has. */
#define ONNX_DESCRIPTION_KEY "tercet"

#endif
