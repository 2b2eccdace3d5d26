/* Cytometry files. The header's offsets are mended, unless the file says that it is version 2. */
#include <stdio.h>
#include <string.h>

#include "fuzz.h"

enum {
    OFFSETS_AT = 10,
    HEADER_BYTES = 58
};

/* The keywords end with the last delimiter that comes before a zero byte. */
static void mend(char *bytes, size_t size) {
    const size_t end = (size_t)(strrchr(bytes + HEADER_BYTES, bytes[HEADER_BYTES]) - bytes);
    char offsets[80];
    snprintf(offsets, sizeof offsets, "%8d%8zu%8zu%8zu", HEADER_BYTES, end, end + 1, size - 1);
    memcpy(bytes + OFFSETS_AT, offsets, 4 * 8);
}

void fuzz(char *bytes, size_t size) {
    if (size <= HEADER_BYTES || strncmp(bytes, "FCS", 3) != 0 || bytes[4] != '.' || bytes[6] != ' ')
        return;
    if (bytes[3] != '2')
        mend(bytes, size);
    fuzz_read_records(fuzz_save(bytes, size));
}
