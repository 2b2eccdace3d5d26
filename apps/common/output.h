/* Results on standard output, and checks on the files that a verb will write. */
#ifndef TERCET_APPS_OUTPUT_H
#define TERCET_APPS_OUTPUT_H

#include <jansson.h>
#include <stdio.h>

#include "core/status.h"

/* Prints `value` and releases it. NULL, which Jansson gives when memory runs out, is a failure. */
tc_status output_json(json_t *value);

/* A JSON number, or null if `value` is not finite. */
json_t *output_number(double value);

/* A JSON string. A name that is not UTF-8 has its bytes above 127 written as \xNN. */
json_t *output_text(const char *text);

/* Prints one CSV cell that a spreadsheet will not run as a formula. */
void output_csv_text(const char *text);
void output_csv_text_to(FILE *stream, const char *text);

/* Fails unless a file can be written at `path`, so that a long job finds out before it starts. */
tc_status output_check_writable(const char *path);

/* Makes a folder, and those above it, unless they exist. */
tc_status output_make_folder(const char *path);

#endif
