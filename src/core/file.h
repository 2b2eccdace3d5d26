/* Whole files in and out. Messages name the file and the cause. */
#ifndef TERCET_CORE_FILE_H
#define TERCET_CORE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/status.h"

/* Reads a regular file of at most `limit` bytes. A zero byte follows the contents. The caller
 * frees them with memory_free. */
tc_status file_read(const char *path, size_t limit, char **contents, size_t *size);

/* Reads `size` bytes from `offset` on. The message of a failure leaves out the path. */
tc_status file_read_part(const char *path, int64_t offset, void *bytes, size_t size);

/* Whether both exist and are one file, under whatever names. Either may be NULL. */
bool file_is_same(const char *path, const char *other);

/* Fails if `output` is the file `input`. Either may be NULL. */
tc_status file_check_distinct(const char *output, const char *input);

/* ---- Outputs: a reader finds the old file or all of the new one ----
 *
 * A link is written through, and a replaced file keeps its permissions. Pipes and devices are
 * refused, since what has gone into them cannot be taken back. */

/* A file that is being written, and has yet to take its place. */
typedef struct Draft {
    const char *path; /* as the caller named it, and must keep it */
    char *target;     /* the same, with links followed */
    char *spare;      /* a hidden name beside the target */
    char *handle;     /* opens the draft, for libraries that want a path; NULL if there is none */
    int file;
} Draft;

/* Discard the draft whether or not these succeed. */
tc_status file_begin(const char *path, Draft *draft);
tc_status file_commit(Draft *draft);
void file_discard(Draft *draft);

/* All three, for contents that are in memory. */
tc_status file_replace(const char *path, const void *contents, size_t size);

/* Tries all but the replacing, with so many bytes, so that a long job finds out before it starts.
 */
tc_status file_check_room(const char *path, size_t bytes);

#endif
