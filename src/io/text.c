#include "io/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/names.h"
#include "core/threads.h"
#include "tercet/io.h"

enum {
    BLOCK_BYTES = 512 << 10,
    LARGEST_PAGE_BYTES = 64 << 10
};

static bool is_plain_ascii(const char *bytes, size_t size) {
    uint8_t is_unusual = 0;
    for (size_t i = 0; i < size; i++)
        is_unusual |= (signed char)bytes[i] <= 0;
    return !is_unusual;
}

/* Runs of bytes that are not ASCII, which start in [first, end). */
static tc_status check_runs(const char *bytes, size_t first, size_t end) {
    while (first > 0 && bytes[first - 1] & 0x80)
        first--;
    for (size_t at = first; at < end; at++) {
        if (!bytes[at])
            return FAIL(TC_BAD_DATA, "holds zero bytes, as UTF-16 and binary files do");
        const size_t start = at;
        while (bytes[at] & 0x80)
            at++;
        if (at == start)
            continue;
        const tc_status status = names_check_utf8(bytes + start, at-- - start);
        if (status != TC_BAD_DATA) {
            TRY(status);
            continue;
        }
        size_t line = 1;
        for (size_t i = 0; i < start; i++)
            line += bytes[i] == '\n';
        return FAIL(TC_BAD_DATA, "line %zu is not in the UTF-8 encoding", line);
    }
    return TC_OK;
}

static tc_status check(const char *bytes, size_t first, size_t end) {
    if (strncmp(bytes, "PK\3\4", 4) == 0 || strncmp(bytes, "\xd0\xcf\x11\xe0", 4) == 0)
        return FAIL(TC_BAD_DATA, "a workbook or an archive");
    if (strncmp(bytes, "\xff\xfe", 2) == 0 || strncmp(bytes, "\xfe\xff", 2) == 0)
        return FAIL(TC_BAD_DATA, "the encoding is UTF-16");
    return check_runs(bytes, first, end);
}

/* Each block is looked at while it is in the cache, and only those in doubt are checked later. */
static tc_status read_blocks(int file, int64_t offset, char *bytes, size_t size, int threads) {
    const size_t blocks = (size + BLOCK_BYTES - 1) / BLOCK_BYTES;
    size_t first = SIZE_MAX;
    size_t end = 0;
    int error = 0;
    threads_prepare();
#pragma omp parallel for reduction(min                                                             \
                                   : first) reduction(max                                          \
                                                      : end, error)                                \
    num_threads(threads) if (blocks > 1)
    for (size_t block = 0; block < blocks; block++) {
        const size_t start = block * BLOCK_BYTES;
        const size_t length = size - start < BLOCK_BYTES ? size - start : BLOCK_BYTES;

#ifdef MADV_POPULATE_WRITE
        madvise(bytes + start, length, MADV_POPULATE_WRITE); /* cheaper than a fault a page */
#endif
        const ssize_t got = pread(file, bytes + start, length, offset + (int64_t)start);
        if (got != (ssize_t)length) {
            error = got < 0 ? errno : EIO;
        } else if (!is_plain_ascii(bytes + start, length)) {
            first = start < first ? start : first;
            end = start + length > end ? start + length : end;
        }
    }
    if (error)
        return FAIL(TC_FILE_FAILED, "%s", strerror(error));
    const tc_status status = check(bytes, first < end ? first : 0, end);
    return status == TC_BAD_DATA
               ? FAIL(status, "%s; save the table as CSV UTF-8", tc_error_message())
               : status;
}

static tc_status read_file(int file, int64_t start, int64_t end, size_t padding, int threads,
                           Text *text) {
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode))
        return FAIL(TC_FILE_FAILED, "not a regular file");
    const int64_t size = (end < 0 ? facts.st_size : end) - start;
    if (size > (int64_t)TC_MAX_TABLE_MIB << 20 || (uint64_t)size > PTRDIFF_MAX)
        return FAIL(TC_TOO_LARGE, "larger than the limit of %d MiB, or than memory can address",
                    TC_MAX_TABLE_MIB);
    text->size = (size_t)size;
    text->start = text->memory = memory_aligned(LARGEST_PAGE_BYTES, text->size + padding);
    if (!text->memory)
        return TC_OUT_OF_MEMORY;
    memset(text->memory + text->size, 0, padding);
    TRY(read_blocks(file, start, text->memory, text->size, threads));
    for (; strncmp(text->start, "\xef\xbb\xbf", 3) == 0; text->start += 3)
        text->size -= 3;
    return TC_OK;
}

tc_status text_read(const char *path, int64_t start, int64_t end, size_t padding, int threads,
                    Text *text) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return FAIL(TC_FILE_FAILED, "%s", strerror(errno));
    const tc_status status = read_file(file, start, end, padding, threads, text);
    close(file);
    return status;
}
