/* Reading a verb's tables of options, for the help, the man page and completion. */
#ifndef TERCET_APPS_TABLES_H
#define TERCET_APPS_TABLES_H

#include <stdbool.h>

#include "common/command.h"

/* All that a verb takes: its own options, then --help and --version, which stop the parser with
 * 'h' and 'V'. */
typedef struct VerbTable {
    struct poptOption rows[3];
} VerbTable;

VerbTable table_of_verb(const Verb *verb);

/* Visits the options in the order of the help: a table's own, then those of the tables that it
 * includes. The first of a table comes with its heading, if it has one. */
typedef void OptionVisitor(const struct poptOption *option, const char *heading);
void table_visit(const Verb *verb, OptionVisitor *visit);

bool option_takes_value(const struct poptOption *option);

#endif
