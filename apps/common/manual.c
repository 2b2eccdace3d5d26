#include "common/manual.h"

#include <stdio.h>
#include <string.h>

#include "common/tables.h"

static const char CLOSING[] = ".SH EXIT STATUS\n"
                              "0 when it is done, 2 for wrong usage, and 1 for any other failure.\n"
                              ".SH ENVIRONMENT\n"
                              ".TP\n.B TERCET_PLUGINS\n"
                              "The folder of the plugins, if it is not where they were installed.\n"
                              ".TP\n.B XDG_CACHE_HOME\n"
                              "Built OpenCL kernels are kept in its folder tercet.\n"
                              ".SH SEE ALSO\n"
                              "The manual, which is installed in\n.IR share/doc/tercet .\n";

/* Up to the end of the line, with nothing that roff would take for its own. */
static void print_text(const char *text) {
    if (*text == '.')
        fputs("\\&", stdout);
    for (; *text && *text != '\n'; text++)
        switch (*text) {
        case '\\':
            fputs("\\e", stdout);
            break;
        case '-':
            fputs("\\-", stdout);
            break;
        case '\'':
            fputs("\\(aq", stdout);
            break;
        case '`':
            fputs("\\(ga", stdout);
            break;
        default:
            putchar(*text);
        }
}

static void print_lines(const char *text) {
    for (const char *line = text; line; line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL) {
        print_text(line);
        putchar('\n');
    }
}

static void print_in_font(char font, const char *before, const char *text) {
    printf("%s\\f%c", before, font);
    print_text(text);
    fputs("\\fR", stdout);
}

static void print_default(const struct poptOption *option) {
    const void *value = option->arg;
    switch (option->argInfo & POPT_ARG_MASK) {
    case POPT_ARG_INT:
        printf("(default: %d)\n", *(const int *)value);
        break;
    case POPT_ARG_LONGLONG:
        printf("(default: %lld)\n", *(const long long *)value);
        break;
    case POPT_ARG_FLOAT:
        printf("(default: %g)\n", (double)*(const float *)value);
        break;
    case POPT_ARG_DOUBLE:
        printf("(default: %g)\n", *(const double *)value);
        break;
    case POPT_ARG_STRING:
        if (*(const char *const *)value)
            printf("(default: %s)\n", *(const char *const *)value);
        break;
    default:
        break;
    }
}

static void print_option(const struct poptOption *option, const char *heading) {
    if (heading) {
        puts(".PP");
        print_lines(heading);
    }
    puts(".TP");
    if (option->shortName)
        printf("\\fB\\-%c\\fR, ", option->shortName);
    print_in_font('B', "\\fB\\-\\-\\fR", option->longName);
    if (option_takes_value(option))
        print_in_font('I', "=", option->argDescrip);
    putchar('\n');
    print_lines(option->descrip);
    if (option->argInfo & POPT_ARGFLAG_SHOW_DEFAULT)
        print_default(option);
}

static void print_synopsis(const Program *program, const Verb *verb) {
    print_in_font('B', "", program->name);
    if (verb->name)
        print_in_font('B', " ", verb->name);
    fputs(" [\\fIOPTION\\fR...]", stdout);
    if (*verb->operands)
        print_in_font('I', " ", verb->operands);
    putchar('\n');
}

static void print_verb(const Verb *verb) {
    if (verb->name) {
        printf(".SS %s\n", verb->name);
        print_lines(verb->summary);
    }
    table_visit(verb, print_option);
}

void manual_print(const Program *program) {
    const bool has_verbs = program->verbs[0]->name;
    printf(".TH %s 1 \"\" \"Tercet %s\" \"Tercet Manual\"\n.SH NAME\n", program->name,
           tc_version());
    print_text(program->name);
    fputs(" \\- ", stdout);
    print_text(program->summary);
    puts("\n.SH SYNOPSIS\n.nf");
    for (const Verb *const *verb = program->verbs; *verb; verb++)
        print_synopsis(program, *verb);
    print_in_font('B', "", program->name);
    print_in_font('B', " ", "--generate man|bash|zsh");
    puts("\n.fi\n.SH DESCRIPTION");
    print_lines(program->summary);
    puts(".PP\n.B \\-\\-generate\nprints this page, or the completion for a shell.");
    puts(has_verbs ? ".SH VERBS" : ".SH OPTIONS");
    for (const Verb *const *verb = program->verbs; *verb; verb++)
        print_verb(*verb);
    fputs(CLOSING, stdout);
}
