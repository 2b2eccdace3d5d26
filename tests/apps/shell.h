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

/* A command line that sends SIGTERM to a training after its first epoch, and passes on its messages
 * and status. Give it 1200 epochs or more: their lines fill the pipe, so it cannot finish first. */
#define STOPPED_EARLY(training)                                                                    \
    "exec 3< <(exec " training                                                                     \
    " 2>&1); while read -ru3 line && [[ $line != epoch* ]]; do :; done; kill $!; "                 \
    "tail -n3 <&3 >&2; wait $!"

double number_at(const json_t *object, const char *key);

#endif
