/* Runs the programs as a user would, in a scratch folder, with the build's on the PATH. */
#ifndef TERCET_TESTS_SHELL_H
#define TERCET_TESTS_SHELL_H

#include <criterion/criterion.h>
#include <jansson.h>

#include "support/scratch.h"

/* What the latest command wrote. */
extern char *out, *err;

/* Fails the test unless the command line exits with this status. */
void shell(int expected_status, const char *command);

/* Runs a command line that must succeed, and parses its output. Valid until the next call. */
json_t *shell_json(const char *command);

double number_at(const json_t *object, const char *key);

#endif
