#include <string.h>

#include "core/file.h"
#include "core/memory.h"
#include "model/layout.h"

json_t *model_pack_names(const char *const *names, int count) {
    json_auto_t *list = json_array();
    for (int i = 0; i < count; i++)
        if (json_array_append_new(list, json_string(names[i])) != 0)
            return NULL;
    return json_incref(list);
}

/* Safetensors allows only strings as metadata, so each part of the description is JSON text. */
static json_t *make_metadata(const char *kind, json_t *description) {
    json_auto_t *metadata =
        json_pack("{ss so ss ss}", "format", LAYOUT_FORMAT, "version",
                  json_sprintf("%d", MODEL_VERSION), "kind", kind, "checksum", "0000000000000000");
    const char *key;
    json_t *value;
    json_object_foreach (description, key, value) {
        const size_t flags = JSON_COMPACT | JSON_ENCODE_ANY;
        const size_t size = json_dumpb(value, NULL, 0, flags);
        AUTO_FREE char *text = memory_zeroed(size, 1);
        if (!size || !text || json_dumpb(value, text, size, flags) != size ||
            json_object_set_new(metadata, key, json_stringn(text, size)) != 0)
            return NULL;
    }
    return json_incref(metadata);
}

static json_t *make_header(const char *kind, json_t *description, const ModelTensor *tensors,
                           size_t count, uint64_t *data_size) {
    json_auto_t *header = json_pack("{so}", LAYOUT_METADATA, make_metadata(kind, description));
    for (size_t i = 0; i < count; i++) {
        if (json_object_set_new(header, tensors[i].name, layout_entry(&tensors[i], *data_size)))
            return NULL;
        *data_size += layout_bytes(&tensors[i]);
    }
    return json_incref(header);
}

tc_status model_save(const char *path, const char *kind, json_t *description,
                     const ModelTensor *tensors, size_t count) {
    uint64_t data_size = 0;
    json_auto_t *header = make_header(kind, description, tensors, count, &data_size);
    const size_t text_size = json_dumpb(header, NULL, 0, JSON_COMPACT);
    if (!description || text_size == 0)
        return layout_fail_for_memory();

    /* Spaces pad the header, so that the data is aligned. */
    const uint64_t header_size = (text_size + 7) / 8 * 8;
    if (LAYOUT_PREFIX_BYTES + header_size + data_size > LAYOUT_MOST_BYTES)
        return FAIL(TC_TOO_LARGE, "%s: a model cannot be larger than 2 GiB", path);
    const size_t size = LAYOUT_PREFIX_BYTES + (size_t)(header_size + data_size);
    AUTO_FREE char *file = NULL;
    TRY(ALLOCATE(file, size));
    memcpy(file, &header_size, LAYOUT_PREFIX_BYTES);
    char *next = file + LAYOUT_PREFIX_BYTES;
    memset(next, ' ', (size_t)header_size);
    if (json_dumpb(header, next, text_size, JSON_COMPACT) != text_size)
        return layout_fail_for_memory();
    next += header_size;
    for (size_t i = 0; i < count; i++)
        if (layout_bytes(&tensors[i]) > 0)
            next = mempcpy(next, tensors[i].values, (size_t)layout_bytes(&tensors[i]));

    char digits[LAYOUT_CHECKSUM_DIGITS + 1];
    const size_t place = layout_checksum(file, size, digits);
    memcpy(file + place, digits, LAYOUT_CHECKSUM_DIGITS);
    return file_replace(path, file, size);
}
