#include <stdlib.h>
#include <string.h>

#include "core/file.h"
#include "core/memory.h"
#include "model/layout.h"

/* Safetensors allows only strings as metadata, so each part of the description is JSON text. */
static json_t *make_metadata(const char *kind, json_t *description) {
    json_auto_t *metadata =
        json_pack("{ss so ss ss}", "format", LAYOUT_FORMAT, "version",
                  json_sprintf("%d", MODEL_VERSION), "kind", kind, "checksum", "0000000000000000");
    const char *key;
    json_t *value;
    json_object_foreach (description, key, value) {
        char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
        const int failed = json_object_set_new(metadata, key, json_string(text));
        free(text);
        if (failed)
            return NULL;
    }
    return json_incref(metadata);
}

static json_t *make_header(const char *kind, json_t *description, const ModelTensor *tensors,
                           size_t count, size_t *data_size) {
    json_auto_t *header = json_pack("{so}", LAYOUT_METADATA, make_metadata(kind, description));
    for (size_t i = 0; i < count; i++) {
        if (json_object_set_new(header, tensors[i].name, layout_entry(&tensors[i], *data_size)))
            return NULL;
        *data_size += (size_t)layout_bytes(&tensors[i]);
    }
    return json_incref(header);
}

tc_status model_save(const char *path, const char *kind, json_t *description,
                     const ModelTensor *tensors, size_t count) {
    size_t data_size = 0;
    json_auto_t *header = make_header(kind, description, tensors, count, &data_size);
    const size_t text_size = json_dumpb(header, NULL, 0, JSON_COMPACT);
    if (!description || text_size == 0)
        return FAIL(TC_OUT_OF_MEMORY, "%s: out of memory for the model's header", path);

    /* Spaces pad the header, so that the data is aligned. */
    const uint64_t header_size = (text_size + 7) / 8 * 8;
    const size_t size = LAYOUT_PREFIX_BYTES + (size_t)header_size + data_size;
    AUTO_FREE char *file = NULL;
    TRY(ALLOCATE(file, size));
    memcpy(file, &header_size, LAYOUT_PREFIX_BYTES);
    char *next = file + LAYOUT_PREFIX_BYTES;
    memset(next, ' ', (size_t)header_size);
    if (json_dumpb(header, next, text_size, JSON_COMPACT) != text_size)
        return FAIL(TC_OUT_OF_MEMORY, "%s: out of memory for the model's header", path);
    next += header_size;
    for (size_t i = 0; i < count; i++)
        if (layout_bytes(&tensors[i]) > 0)
            next = mempcpy(next, tensors[i].values, (size_t)layout_bytes(&tensors[i]));

    char digits[LAYOUT_CHECKSUM_DIGITS + 1];
    const size_t place = layout_checksum(file, size, digits);
    memcpy(file + place, digits, LAYOUT_CHECKSUM_DIGITS);
    return file_replace(path, file, size);
}
