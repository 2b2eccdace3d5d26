/* The pictures that a command line names: files, folders, and "-" for paths on standard input. */
#ifndef TERCET_APPS_FRONT_INPUTS_H
#define TERCET_APPS_FRONT_INPUTS_H

#include <stdbool.h>
#include <stddef.h>

#include "core/status.h"

typedef struct Inputs {
    const char *const *operands; /* those still to come, ending with NULL */
    char **paths;
    size_t count, room;
    size_t *failures; /* counts folders that could not be listed or are empty, which are named */
} Inputs;

/* Replaces the paths with the next ones. If `is_eager`, it stops where standard input would keep it
 * waiting, so that a program at the other end gets an answer to each line. */
tc_status inputs_take(Inputs *inputs, bool is_eager);
void inputs_release(Inputs *inputs);

#endif
