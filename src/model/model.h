/* The model file: named tensors and a description, in the safetensors layout (docs/formats.md).
 *
 * This is the envelope that every kind of model shares. What the description and the tensors mean
 * is the business of the kind. */
#ifndef TERCET_MODEL_MODEL_H
#define TERCET_MODEL_MODEL_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

#include "core/status.h"

enum {
    MODEL_VERSION = 1,
    MODEL_MOST_RANK = 4
};

typedef enum ModelType {
    MODEL_F32,
    MODEL_F64,
    MODEL_U64,
    MODEL_I32,
    MODEL_I8,
    MODEL_U8
} ModelType;

typedef struct ModelTensor {
    const char *name;
    ModelType type;
    int rank, extents[MODEL_MOST_RANK];
    void *values;
} ModelTensor;

/* `description` is a JSON object. The file is written whole or not at all. */
tc_status model_save(const char *path, const char *kind, json_t *description,
                     const ModelTensor *tensors, size_t count);

/* A model that has passed its checksum. */
typedef struct Model {
    const char *kind, *checksum;
    int version;
    json_t *description;
    json_t *header; /* the safetensors header, which lists the tensors */
    const char *data;
    size_t data_size;
    char *contents; /* of the file, if the model was loaded from one */
} Model;

/* Both refuse a model that is cut short, altered, newer than this library, or not of `kind`
 * (NULL accepts any). Close the model whether or not they succeed. `bytes` must outlive it. */
tc_status model_open(const void *bytes, size_t size, const char *kind, Model *model);
tc_status model_load(const char *path, const char *kind, Model *model);
void model_close(Model *model);

/* Marks a local Model, which must be zeroed, to be closed when its scope ends. */
#define AUTO_CLOSE __attribute__((cleanup(model_close)))

/* Copies the tensor of that name, type and shape into `tensor->values`. */
tc_status model_read(const Model *model, const ModelTensor *tensor);

/* Leaves NULL if the text is not JSON, and fails only if memory runs out. */
tc_status model_parse_json(const char *text, size_t size, json_t **value);

/* As json_unpack, with a status and a message. */
tc_status model_unpack(json_t *value, const char *format, ...);

/* A JSON list of names, or NULL if memory runs out. */
json_t *model_pack_names(const char *const *names, int count);

/* Points `names`, which has room for `most`, into the list. */
tc_status model_unpack_names(const json_t *list, size_t most, const char **names, int *count);

typedef struct ModelKind {
    const char *name;  /* as files state it */
    const char *thing; /* as messages call it */
    /* Makes a handle at `place`, or leaves NULL there and fails. */
    tc_status (*restore)(const Model *model, void *place);
} ModelKind;

/* Open a model, restore it and close it: all of a kind's public load and decode. They set the
 * handle at `place` to NULL first. Whatever is wrong with the contents is TC_BAD_DATA. */
tc_status model_restore_file(const ModelKind *kind, const char *path, void *place);
tc_status model_restore_bytes(const ModelKind *kind, const void *bytes, size_t size, void *place);

/* Whether the file begins as a model does, sound or not. */
bool model_is_at(const char *path);

#endif
