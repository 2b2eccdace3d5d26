/* A text file in memory, read and checked on several threads. Messages leave out the path. */
#ifndef TERCET_IO_TEXT_H
#define TERCET_IO_TEXT_H

#include <stddef.h>
#include <stdint.h>

#include "core/status.h"

typedef struct Text {
    char *memory; /* for memory_free, even after a failure */
    char *start;  /* past any byte order mark */
    size_t size;
} Text;

/* Reads the bytes from `start` to `end`, or with -1 to the last. Fails, saying how to save the file
 * instead, unless they are UTF-8. `padding` zero bytes follow. */
tc_status text_read(const char *path, int64_t start, int64_t end, size_t padding, int threads,
                    Text *text);

#endif
