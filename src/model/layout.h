/* What the reader and the writer of model files must agree on. */
#ifndef TERCET_MODEL_LAYOUT_H
#define TERCET_MODEL_LAYOUT_H

#include <stdint.h>

#include "model/model.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensors are stored as they are held");

#define LAYOUT_METADATA "__metadata__"
#define LAYOUT_FORMAT "tercet"

enum {
    LAYOUT_PREFIX_BYTES = 8, /* the header's length */
    LAYOUT_CHECKSUM_DIGITS = 16,
    LAYOUT_MOST_BYTES = INT32_MAX /* of a file */
};

static inline tc_status layout_fail_for_memory(void) {
    return FAIL(TC_OUT_OF_MEMORY, "out of memory for the model's header");
}

uint64_t layout_bytes(const ModelTensor *tensor);

/* The header's entry for a tensor that starts `offset` bytes into the data, or NULL. */
json_t *layout_entry(const ModelTensor *tensor, uint64_t offset);

/* Writes the checksum of all of a file but the digits that hold it, and gives the place of those
 * digits, or 0 if the file has none. */
size_t layout_checksum(const char *file, size_t size, char digits[LAYOUT_CHECKSUM_DIGITS + 1]);

#endif
