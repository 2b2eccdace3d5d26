/* What the libFuzzer targets share. A finding is whatever a sanitizer reports, a failure without a
 * message, or a status that does not fit bad input. */
#ifndef TERCET_TESTS_FUZZ_H
#define TERCET_TESTS_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/status.h"

/* Each target defines this. It may change `bytes`, which a zero follows. */
void fuzz(char *bytes, size_t size);

/* Whether the call succeeded. Aborts unless it did that or refused its input. */
bool fuzz_accepts(tc_status status);

/* The same for a call that may be asked, within its limits, for more memory than a run has. */
bool fuzz_affords(tc_status status);

/* Saves the bytes in the working folder, and gives the path. */
const char *fuzz_save(const char *bytes, size_t size);

/* Opens a file, and reads it if it is small. */
void fuzz_read_picture(const char *path);
void fuzz_read_records(const char *path);

#endif
