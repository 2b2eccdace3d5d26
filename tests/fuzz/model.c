/* Models of every kind. The header's length and the checksum are mended, so that what lies behind
 * them is reached. */
#include <string.h>

#include "fuzz.h"
#include "model/layout.h"
#include "tercet/detect.h"
#include "tercet/segment.h"
#include "tercet/som.h"

static void mend(char *bytes, size_t size) {
    const char *last_entry = memmem(bytes, size, "]}}", 3);
    if (last_entry && last_entry >= bytes + LAYOUT_PREFIX_BYTES) {
        const char *end = last_entry + 3 + strspn(last_entry + 3, " ");
        const uint64_t length = (uint64_t)(end - bytes) - LAYOUT_PREFIX_BYTES;
        memcpy(bytes, &length, sizeof length);
    }
    char digits[LAYOUT_CHECKSUM_DIGITS + 1];
    const size_t place = layout_checksum(bytes, size, digits);
    if (place)
        memcpy(bytes + place, digits, LAYOUT_CHECKSUM_DIGITS);
}

#define DECODE_IF_NAMED(kind)                                                                      \
    if (memmem(bytes, size, "\"" #kind "\"", strlen(#kind) + 2)) {                                 \
        tc_##kind *made;                                                                           \
        fuzz_affords(tc_##kind##_decode(bytes, size, &made));                                      \
        tc_##kind##_destroy(made);                                                                 \
    }

void fuzz(char *bytes, size_t size) {
    mend(bytes, size);
    DECODE_IF_NAMED(classifier)
    DECODE_IF_NAMED(finder)
    DECODE_IF_NAMED(segmenter)
    DECODE_IF_NAMED(som)
}
