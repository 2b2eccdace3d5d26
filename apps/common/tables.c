#include "common/tables.h"

static struct poptOption no_options[] = {POPT_TABLEEND};

static struct poptOption about_options[] = {
    {"help", 'h', POPT_ARG_NONE, NULL, 'h', "show this help", NULL},
    {"version", '\0', POPT_ARG_NONE, NULL, 'V', "show the version", NULL},
    POPT_TABLEEND};

VerbTable table_of_verb(const Verb *verb) {
    return (VerbTable){{OPTION_TABLE(verb->options ? verb->options : no_options, NULL),
                        OPTION_TABLE(about_options, "About:"), POPT_TABLEEND}};
}

// NOLINTNEXTLINE(misc-no-recursion): tables include tables
static void visit_rows(const struct poptOption *rows, const char *heading, OptionVisitor *visit) {
    for (const struct poptOption *row = rows; row->longName || row->arg; row++)
        if (row->longName && !(row->argInfo & POPT_ARGFLAG_DOC_HIDDEN)) {
            visit(row, heading);
            heading = NULL;
        }
    for (const struct poptOption *row = rows; row->longName || row->arg; row++)
        if ((row->argInfo & POPT_ARG_MASK) == POPT_ARG_INCLUDE_TABLE)
            visit_rows(row->arg, row->descrip ? row->descrip : heading, visit);
}

void table_visit(const Verb *verb, OptionVisitor *visit) {
    const VerbTable table = table_of_verb(verb);
    visit_rows(table.rows, NULL, visit);
}

bool option_takes_value(const struct poptOption *option) {
    return option->argDescrip != NULL;
}
