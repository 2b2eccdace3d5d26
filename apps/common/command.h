/* A program's command line: its verbs, their options, and the exit status.
 *
 * A verb reports as the library does, with a status and a message. TC_INVALID is wrong usage and
 * exits with 2; any other failure exits with 1. */
#ifndef TERCET_APPS_COMMAND_H
#define TERCET_APPS_COMMAND_H

#include <limits.h>
#include <popt.h>
#include <stddef.h>

#include "core/status.h"

#define ANY_NUMBER INT_MAX

/* Rows of an option table. `value` names the option's argument in the help. */
#define OPTION(name, type, variable, help, value)                                                  \
    { name, '\0', POPT_ARG_##type, variable, 0, help, value }
#define OPTION_WITH_DEFAULT(name, type, variable, help, value)                                     \
    { name, '\0', POPT_ARG_##type | POPT_ARGFLAG_SHOW_DEFAULT, variable, 0, help, value }
#define OPTION_OUTPUT(variable, help, value)                                                       \
    { "output", 'o', POPT_ARG_STRING, variable, 0, help, value }
#define OPTION_TABLE(table, heading)                                                               \
    { NULL, '\0', POPT_ARG_INCLUDE_TABLE, table, 0, heading, NULL }

typedef struct Verb {
    const char *name;     /* NULL if the program has no other verb, and none is typed */
    const char *operands; /* as the help shows them, such as "MODEL PATH..." */
    const char *summary;
    int least, most;            /* how many operands it takes */
    struct poptOption *options; /* may be NULL; --help and --version are added */
    tc_status (*run)(const char *const *operands, size_t count);
} Verb;

typedef struct Program {
    const char *name, *summary;
    const Verb *const *verbs; /* ends with NULL */
} Program;

/* Does what the command line asks, and gives the exit status. */
int command_main(const Program *program, int argc, char **argv);

int command_exit_status(tc_status status);

/* Adds the rank to the program's name in messages. */
void command_name_rank(int rank);

/* Writes one line to standard error, after the program's name. */
PRINTF_LIKE(1) void command_say(const char *format, ...);

/* Passes the library's notices to command_say. */
tc_listener command_listener(void);

/* Finds the value of --`option` among `choices`, which end with NULL. */
tc_status command_choose(const char *option, const char *value, const char *const *choices,
                         int *index);

#endif
