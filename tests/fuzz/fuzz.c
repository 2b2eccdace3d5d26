#include "fuzz.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/hash.h"
#include "core/memory.h"

bool fuzz_accepts(tc_status status) {
    const bool is_refusal = status == TC_BAD_DATA || status == TC_TOO_LARGE || status == TC_INVALID;
    if (status == TC_OK || (is_refusal && *tc_error_message()))
        return status == TC_OK;
    fprintf(stderr, "status %d: %s\n", (int)status, tc_error_message());
    abort();
}

bool fuzz_affords(tc_status status) {
    return status != TC_OUT_OF_MEMORY && fuzz_accepts(status);
}

const char *fuzz_save(const char *bytes, size_t size) {
    static const char path[] = "input";
    static int file = -1;
    if (file < 0)
        file = open(path, O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
    if (pwrite(file, bytes, size, 0) != (ssize_t)size || ftruncate(file, (off_t)size) != 0)
        abort();
    return path;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO_FREE char *bytes = memory_zeroed(size + 1, 1);
    memcpy(bytes, data, size);
    status_explain("%s", "");
    fuzz(bytes, size);
    return 0;
}

/* Most headers are text, so one mutation in four puts a number at the edge of some type. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    static const char *const edges[] = {"0",          "1",           "-1",
                                        "2",          "3",           "17",
                                        "255",        "257",         "4097",
                                        "46341",      "65536",       "16777217",
                                        "0.5",        "1e39",        "1e-46",
                                        "1e308",      "nan",         "2147483647",
                                        "4294967296", "-2147483648", "9223372036854775807"};
    const uint64_t dice = hash_mix(seed);
    size_t start = size && dice % 4 == 0 ? (dice >> 32) % size : size;
    while (start < size && !isdigit(data[start]))
        start++;
    size_t end = start;
    while (end < size && isdigit(data[end]))
        end++;
    const char *edge = edges[dice / 4 % COUNT_OF(edges)];
    const size_t length = strlen(edge);
    if (start == end || start + length + size - end > room)
        return LLVMFuzzerMutate(data, size, room);
    memmove(data + start + length, data + end, size - end);
    memcpy(data + start, edge, length); // NOLINT(bugprone-not-null-terminated-result)
    return start + length + size - end;
}

// NOLINTEND(readability-identifier-naming)
