/* Outputs that are whole or absent. Where the file system allows, a draft has no name until it is
 * complete, so that a kill leaves no partial file behind. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "core/memory.h"

enum {
    MOST_LINKS = 40 /* as in Linux */
};

static tc_status refuse(const Draft *draft, const char *reason) {
    return FAIL(TC_FILE_FAILED, "%s: cannot be written: %s", draft->path, reason);
}

static tc_status fail(const Draft *draft) {
    return refuse(draft, strerror(errno));
}

static char *beside(const char *path, const char *name) {
    return memory_printf("%.*s%s", (int)(basename(path) - path), path, name);
}

/* realpath would not follow a link to a file that is yet to be made. */
static tc_status follow_links(Draft *draft) {
    draft->target = memory_printf("%s", draft->path);
    for (int links = 0; draft->target && links < MOST_LINKS; links++) {
        char next[PATH_MAX];
        const ssize_t length = readlink(draft->target, next, sizeof next - 1);
        if (length < 0)
            return TC_OK;
        next[length] = '\0';
        AUTO_FREE char *link = draft->target;
        draft->target = beside(*next == '/' ? "" : link, next);
    }
    return draft->target ? refuse(draft, strerror(ELOOP)) : TC_OUT_OF_MEMORY;
}

static tc_status open_nameless(Draft *draft, mode_t mode) {
    AUTO_FREE char *folder = beside(draft->target, ".");
    if (!folder)
        return TC_OUT_OF_MEMORY;
    if (access("/proc/self/fd", X_OK) != 0)
        return TC_OK;
    draft->file = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (draft->file < 0)
        return TC_OK;
    draft->handle = memory_printf("/proc/self/fd/%d", draft->file);
    if (!draft->handle)
        close(draft->file);
    return draft->handle ? TC_OK : TC_OUT_OF_MEMORY;
}

static tc_status open_draft(Draft *draft, mode_t mode) {
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return fail(draft);
    char name[32];
    snprintf(name, sizeof name, ".draft-%016" PRIx64, unique);
    draft->spare = beside(draft->target, name);
    if (!draft->spare)
        return TC_OUT_OF_MEMORY;
    TRY(open_nameless(draft, mode));
    if (draft->handle)
        return TC_OK;
    draft->file = open(draft->spare, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    if (draft->file < 0)
        return fail(draft);
    draft->handle = draft->spare;
    return TC_OK;
}

/* As a container's volume of one file is. */
static bool is_mounted(const char *path) {
    struct statx about;
    return statx(AT_FDCWD, path, 0, 0, &about) == 0 && about.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

tc_status file_begin(const char *path, Draft *draft) {
    *draft = (Draft){.path = path};
    REQUIRE(path && *path, "the name of an output is empty");
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return fail(draft);
    TRY(follow_links(draft));
    if (!*basename(draft->target) ||
        (exists && !(S_ISREG(old.st_mode) && file_is_same(path, draft->target))))
        return refuse(draft, "not a regular file");
    if (exists && is_mounted(path))
        return refuse(draft,
                      "it is mounted by itself, and so cannot be replaced; mount its folder");
    return open_draft(draft, exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
}

/* Only root can give a file away. If not even its group can be kept, the new group gets no more
 * than strangers had. */
static void inherit_permissions(const Draft *draft) {
    struct stat old;
    if (stat(draft->target, &old) != 0)
        return;
    mode_t mode = old.st_mode & ACCESSPERMS;
    if (fchown(draft->file, old.st_uid, old.st_gid) != 0 &&
        fchown(draft->file, (uid_t)-1, old.st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    fchmod(draft->file, mode);
}

static bool give_name(const Draft *draft, const char *name) {
    return linkat(AT_FDCWD, draft->handle, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* Only a rename replaces a file in one step, and that needs a name to start from. */
static bool put_in_place(Draft *draft) {
    if (draft->handle != draft->spare) {
        if (give_name(draft, draft->target))
            return true;
        if (!give_name(draft, draft->spare))
            return false;
        memory_free(draft->handle);
        draft->handle = draft->spare;
    }
    return rename(draft->spare, draft->target) == 0;
}

tc_status file_commit(Draft *draft) {
    inherit_permissions(draft);
    return fsync(draft->file) == 0 && put_in_place(draft) ? TC_OK : fail(draft);
}

void file_discard(Draft *draft) {
    if (draft->handle)
        close(draft->file);
    if (draft->handle && draft->handle == draft->spare)
        unlink(draft->spare);
    else
        memory_free(draft->handle);
    memory_free(draft->spare);
    memory_free(draft->target);
    *draft = (Draft){0};
}

/* So that the new name outlasts a power cut. Not every file system can say. */
static void sync_folder(const char *folder) {
    const int file = open(folder, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        fsync(file);
        close(file);
    }
}

tc_status file_replace(const char *path, const void *contents, size_t size) {
    __attribute__((cleanup(file_discard))) Draft draft = {0};
    TRY(file_begin(path, &draft));
    AUTO_FREE char *folder = beside(draft.target, ".");
    if (!folder)
        return TC_OUT_OF_MEMORY;
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(draft.file, (const char *)contents + done, size - done);
        if (written < 0 && errno != EINTR)
            return fail(&draft);
        done += written > 0 ? (size_t)written : 0;
    }
    TRY(file_commit(&draft));
    sync_folder(folder);
    return TC_OK;
}

tc_status file_check_room(const char *path, size_t bytes) {
    __attribute__((cleanup(file_discard))) Draft draft = {0};
    TRY(file_begin(path, &draft));
    const int error = posix_fallocate(draft.file, 0, (off_t)bytes);
    return error ? refuse(&draft, strerror(error)) : TC_OK;
}
