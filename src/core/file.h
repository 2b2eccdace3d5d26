/* Whole files in and out. Messages name the file and the cause. */
#ifndef TERCET_CORE_FILE_H
#define TERCET_CORE_FILE_H

#include <stddef.h>
#include <stdint.h>

#include "core/status.h"

/* Reads a regular file of at most `limit` bytes. A zero byte follows the contents. The caller
 * frees them with memory_free. */
tc_status file_read(const char *path, size_t limit, char **contents, size_t *size);

/* Reads `size` bytes from `offset` on. The message of a failure leaves out the path. */
tc_status file_read_part(const char *path, int64_t offset, void *bytes, size_t size);

/* Writes beside `path` and renames, so that a reader finds the old file or all of the new one. */
tc_status file_replace(const char *path, const void *contents, size_t size);

#endif
