#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"

static tc_status fail_on(const char *path) {
    return FAIL(TC_FILE_FAILED, "%s: %s", path, strerror(errno));
}

static tc_status read_all(int file, const char *path, size_t limit, char **contents, size_t *size) {
    struct stat facts;
    if (fstat(file, &facts) != 0)
        return fail_on(path);
    if (!S_ISREG(facts.st_mode))
        return FAIL(TC_FILE_FAILED, "%s: not a regular file", path);
    if ((uint64_t)facts.st_size > limit)
        return FAIL(TC_TOO_LARGE, "%s: larger than the limit of %zu bytes", path, limit);
    *size = (size_t)facts.st_size;
    TRY(ALLOCATE(*contents, *size + 1));
    for (size_t done = 0; done < *size;) {
        const ssize_t got = read(file, *contents + done, *size - done);
        if (got == 0)
            return FAIL(TC_FILE_FAILED, "%s: shrank while read", path);
        if (got < 0 && errno != EINTR)
            return fail_on(path);
        done += got > 0 ? (size_t)got : 0;
    }
    return TC_OK;
}

tc_status file_read(const char *path, size_t limit, char **contents, size_t *size) {
    *contents = NULL;
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* or a pipe would wait */
    if (file < 0)
        return fail_on(path);
    const tc_status status = read_all(file, path, limit, contents, size);
    close(file);
    if (status != TC_OK) {
        memory_free(*contents);
        *contents = NULL;
    }
    return status;
}

tc_status file_read_part(const char *path, int64_t offset, void *bytes, size_t size) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const ssize_t got = file < 0 ? -1 : pread(file, bytes, size, offset);
    const int error = errno;
    if (file >= 0)
        close(file);
    if (got < 0)
        return FAIL(TC_FILE_FAILED, "%s", strerror(error));
    return (size_t)got == size ? TC_OK : FAIL(TC_BAD_DATA, "the file is cut short");
}

bool file_is_same(const char *path, const char *other) {
    struct stat a;
    struct stat b;
    return path && other && stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

tc_status file_check_distinct(const char *output, const char *input) {
    if (file_is_same(output, input))
        return FAIL(TC_FILE_FAILED, "%s: is an input, and will not be overwritten", output);
    return TC_OK;
}
