#include "model/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/hash.h"

static const struct {
    const char *name;
    size_t bytes;
} types[] = {[MODEL_F32] = {"F32", 4}, [MODEL_F64] = {"F64", 8}, [MODEL_U64] = {"U64", 8},
             [MODEL_I32] = {"I32", 4}, [MODEL_I8] = {"I8", 1},   [MODEL_U8] = {"U8", 1}};

uint64_t layout_bytes(const ModelTensor *tensor) {
    uint64_t bytes = types[tensor->type].bytes;
    for (int i = 0; i < tensor->rank; i++)
        bytes *= (uint64_t)tensor->extents[i];
    return bytes;
}

json_t *layout_entry(const ModelTensor *tensor, uint64_t offset) {
    json_auto_t *shape = json_array();
    for (int i = 0; i < tensor->rank; i++)
        if (json_array_append_new(shape, json_integer(tensor->extents[i])) != 0)
            return NULL;
    const uint64_t end = offset + layout_bytes(tensor);
    return json_pack("{ss sO s[II]}", "dtype", types[tensor->type].name, "shape", shape,
                     "data_offsets", (json_int_t)offset, (json_int_t)end);
}

size_t layout_checksum(const char *file, size_t size, char digits[LAYOUT_CHECKSUM_DIGITS + 1]) {
    static const char key[] = "\"checksum\":\"";
    const char *found = memmem(file, size, key, strlen(key));
    const size_t start = found ? (size_t)(found - file) + strlen(key) : size;
    const size_t end = start + LAYOUT_CHECKSUM_DIGITS;
    if (end > size)
        return 0;
    const uint64_t sum = hash_bytes(hash_bytes(0, file, start), file + end, size - end);
    snprintf(digits, LAYOUT_CHECKSUM_DIGITS + 1, "%016" PRIx64, sum);
    return start;
}
