/* Both shells complete verbs, options, the words that an option chooses among, and else files. */
#include "common/manual.h"

#include <stdio.h>
#include <string.h>

#include "common/options.h"
#include "common/tables.h"

/* The option's words, apart by bars as in "adam|sgd" or "N|full"; NULL if it has none. */
static const char *choices_of(const struct poptOption *option) {
    if (option->arg == &shared_options.device)
        return "auto|simd|opencl|cuda";
    return option_takes_value(option) && strchr(option->argDescrip, '|') ? option->argDescrip
                                                                         : NULL;
}

/* One in capitals, such as N, only stands for a value. */
static void print_choices(const char *choices) {
    while (*choices) {
        const int length = (int)strcspn(choices, "|");
        if (*choices < 'A' || *choices > 'Z')
            printf(" %.*s", length, choices);
        choices += length + (choices[length] == '|');
    }
}

/* ---- Bash ---- */

static void print_bash_name(const struct poptOption *option, const char *heading) {
    (void)heading;
    printf(" --%s", option->longName);
}

static void print_bash_value(const struct poptOption *option, const char *heading) {
    (void)heading;
    if (!choices_of(option))
        return;
    printf("        [[ $before != --%s ]] || words='", option->longName);
    print_choices(choices_of(option));
    puts("'");
}

static void print_bash_verb(const Verb *verb) {
    if (verb->name)
        printf("    *:%s)\n", verb->name);
    else
        puts("    *)");
    fputs("        [[ $word != -* ]] || words='", stdout);
    table_visit(verb, print_bash_name);
    puts("'");
    table_visit(verb, print_bash_value);
    puts("        ;;");
}

void completion_print_bash(const Program *program) {
    /* Bash makes three words of --option=value, and passes only the value's part as $2. */
    printf("_%s() {\n"
           "    local word=$2 before=$3 words=\n"
           "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
           "    case $COMP_CWORD:${COMP_WORDS[1]} in\n",
           program->name);
    if (program->verbs[0]->name) {
        fputs("    1:*) words='--help --version", stdout);
        for (const Verb *const *verb = program->verbs; *verb; verb++)
            printf(" %s", (*verb)->name);
        puts("' ;;");
    }
    for (const Verb *const *verb = program->verbs; *verb; verb++)
        print_bash_verb(*verb);
    printf("    esac\n"
           "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
           "}\n"
           "complete -o default -F _%s %s\n",
           program->name, program->name);
}

/* ---- Zsh ---- */

/* Within single quotes, and within the brackets and colons of a specification. */
static void print_zsh_text(const char *text) {
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf(strchr("[]:\\", *text) ? "\\%c" : "%c", *text == '\n' ? ' ' : *text);
}

static void print_zsh_rest(const struct poptOption *option) {
    putchar('[');
    print_zsh_text(option->descrip);
    putchar(']');
    if (option_takes_value(option)) {
        putchar(':');
        print_zsh_text(option->argDescrip);
        fputs(choices_of(option) ? ":(" : ":_files", stdout);
    }
    if (choices_of(option)) {
        print_choices(choices_of(option));
        putchar(')');
    }
    puts("' \\");
}

static void print_zsh_option(const struct poptOption *option, const char *heading) {
    (void)heading;
    const bool repeats = (option->argInfo & POPT_ARG_MASK) == POPT_ARG_ARGV;
    printf("    '%s--%s%s", repeats ? "*" : "", option->longName,
           option_takes_value(option) ? "=" : "");
    print_zsh_rest(option);
    if (option->shortName) {
        printf("    '-%c%s", option->shortName, option_takes_value(option) ? "+" : "");
        print_zsh_rest(option);
    }
}

static void print_zsh_arguments(const Verb *verb) {
    puts("  _arguments \\");
    table_visit(verb, print_zsh_option);
    puts("    '*:file:_files'");
}

void completion_print_zsh(const Program *program) {
    printf("#compdef %s\n", program->name);
    if (!program->verbs[0]->name) {
        print_zsh_arguments(program->verbs[0]);
        return;
    }
    puts("if ((CURRENT == 2)); then\n  local -a verbs=(");
    for (const Verb *const *verb = program->verbs; *verb; verb++) {
        printf("    '%s:", (*verb)->name);
        print_zsh_text((*verb)->summary);
        puts("'");
    }
    puts(
        "  )\n  _describe verb verbs\n  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in");
    for (const Verb *const *verb = program->verbs; *verb; verb++) {
        printf("%s)\n", (*verb)->name);
        print_zsh_arguments(*verb);
        puts("  ;;");
    }
    puts("esac");
}
