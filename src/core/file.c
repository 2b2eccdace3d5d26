#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"

static tc_status fail_on(const char *path) {
    return FAIL(TC_FILE_FAILED, "%s: %s", path, strerror(errno));
}

static tc_status read_all(FILE *file, const char *path, size_t limit, char **contents,
                          size_t *size) {
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0)
        return fail_on(path);
    if (!S_ISREG(facts.st_mode))
        return FAIL(TC_FILE_FAILED, "%s: not a regular file", path);
    if ((uint64_t)facts.st_size > limit)
        return FAIL(TC_TOO_LARGE, "%s: larger than the limit of %zu bytes", path, limit);
    *size = (size_t)facts.st_size;
    TRY(ALLOCATE(*contents, *size + 1));
    if (fread(*contents, 1, *size, file) == *size)
        return TC_OK;
    return ferror(file) ? fail_on(path) : FAIL(TC_FILE_FAILED, "%s: shrank while read", path);
}

tc_status file_read(const char *path, size_t limit, char **contents, size_t *size) {
    *contents = NULL;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail_on(path);
    const tc_status status = read_all(file, path, limit, contents, size);
    fclose(file);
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

tc_status file_replace(const char *path, const void *contents, size_t size) {
    struct stat facts;
    const bool exists = stat(path, &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode))
        return FAIL(TC_FILE_FAILED, "%s: exists, and is not a regular file", path);

    /* mkstemp would ignore the umask. */
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return fail_on(path);
    AUTO_FREE char *draft = memory_printf("%s.%016" PRIx64, path, unique);
    if (!draft)
        return TC_OUT_OF_MEMORY;
    FILE *file = fopen(draft, "wbxe");
    if (!file)
        return fail_on(path);
    if (exists) /* a private file stays private */
        fchmod(fileno(file), facts.st_mode & ACCESSPERMS);

    const bool written =
        fwrite(contents, 1, size, file) == size && fflush(file) == 0 && fsync(fileno(file)) == 0;
    if (fclose(file) == 0 && written && rename(draft, path) == 0)
        return TC_OK;
    const tc_status status = fail_on(path);
    unlink(draft);
    return status;
}
