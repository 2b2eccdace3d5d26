#include "common/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/manual.h"
#include "common/progress.h"
#include "common/tables.h"
#include "core/memory.h"

enum {
    EXIT_DONE,
    EXIT_FAILED,
    EXIT_WRONG_USAGE
};

static const char *program_name = "tercet";
static char rank_name[24];

void command_name_rank(int rank) {
    snprintf(rank_name, sizeof rank_name, " (rank %d)", rank);
}

int command_exit_status(tc_status status) {
    return status == TC_OK ? EXIT_DONE : status == TC_INVALID ? EXIT_WRONG_USAGE : EXIT_FAILED;
}

void command_say(const char *format, ...) {
    progress_erase();
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s%s: ", program_name, rank_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

static void say_notice(void *context, const char *line) {
    (void)context;
    command_say("%s", line);
}

tc_listener command_listener(void) {
    return (tc_listener){.notice = say_notice};
}

tc_status command_choose(const char *option, const char *value, const char *const *choices,
                         int *index) {
    for (*index = 0; choices[*index]; ++*index)
        if (strcmp(value, choices[*index]) == 0)
            return TC_OK;
    status_explain("--%s cannot be \"%s\"; it takes %s", option, value, choices[0]);
    for (int i = 1; choices[i]; i++)
        status_explain("%s%s%s", tc_error_message(), choices[i + 1] ? ", " : " or ", choices[i]);
    return TC_INVALID;
}

static tc_status print_version(void) {
    printf("%s %s\n", program_name, tc_version());
    return TC_OK;
}

static void mention_generate(void) {
    printf("`%s --generate man|bash|zsh` prints its man page or completion.\n", program_name);
}

static tc_status print_verbs(const Program *program) {
    printf("%s\n\nUsage: %s VERB [OPTION...] ...\n\n", program->summary, program->name);
    int width = 0;
    for (const Verb *const *verb = program->verbs; *verb; verb++)
        if ((int)strlen((*verb)->operands) > width)
            width = (int)strlen((*verb)->operands);
    for (const Verb *const *verb = program->verbs; *verb; verb++)
        printf("  %-9s %-*s  %s\n", (*verb)->name, width, (*verb)->operands, (*verb)->summary);
    printf("\n`%s VERB --help` lists a verb's options.\n", program->name);
    mention_generate();
    return TC_OK;
}

static tc_status print_options(const Verb *verb, poptContext parser) {
    AUTO_FREE char *usage =
        memory_printf("%s%s%s [OPTION...] %s", program_name, verb->name ? " " : "",
                      verb->name ? verb->name : "", verb->operands);
    poptSetOtherOptionHelp(parser, usage ? usage : "");
    printf("%s\n\n", verb->summary);
    poptPrintHelp(parser, stdout, 0);
    if (!verb->name) {
        putchar('\n');
        mention_generate();
    }
    return TC_OK;
}

static tc_status parse_and_run(const Verb *verb, poptContext parser) {
    const int stop = poptGetNextOpt(parser);
    if (stop == 'h')
        return print_options(verb, parser);
    if (stop == 'V')
        return print_version();
    REQUIRE(stop == -1, "%s: %s", poptBadOption(parser, POPT_BADOPTION_NOALIAS),
            poptStrerror(stop));

    const char *const *operands = poptGetArgs(parser);
    int count = 0;
    while (operands && operands[count])
        count++;
    REQUIRE(count >= verb->least, "expected %s", verb->operands);
    REQUIRE(count <= verb->most, "%s: one argument too many", operands ? operands[verb->most] : "");
    return verb->run(operands, (size_t)count);
}

/* `arguments` are those after the verb. */
static tc_status run_verb(const Verb *verb, int count, char **arguments) {
    const VerbTable table = table_of_verb(verb);
    poptContext parser =
        poptGetContext(NULL, count, (const char **)arguments, table.rows, POPT_CONTEXT_KEEP_FIRST);
    if (!parser)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    const tc_status status = parse_and_run(verb, parser);
    poptFreeContext(parser);
    return status;
}

static tc_status generate(const Program *program, const char *kind) {
    static const char *const kinds[] = {"man", "bash", "zsh", NULL};
    static void (*const printers[])(const Program *) = {manual_print, completion_print_bash,
                                                        completion_print_zsh};
    int index;
    TRY(command_choose("generate", kind, kinds, &index));
    printers[index](program);
    return TC_OK;
}

static tc_status dispatch(const Program *program, int argc, char **argv, const Verb **chosen) {
    if (argc > 1 && strcmp(argv[1], "--generate") == 0)
        return generate(program, argc > 2 ? argv[2] : "");
    if (!program->verbs[0]->name)
        return run_verb(program->verbs[0], argc - 1, argv + 1);
    REQUIRE(argc > 1, "expected a verb, such as %s", program->verbs[0]->name);
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return print_verbs(program);
    if (strcmp(argv[1], "--version") == 0)
        return print_version();
    for (const Verb *const *verb = program->verbs; *verb; verb++)
        if (strcmp(argv[1], (*verb)->name) == 0)
            *chosen = *verb;
    REQUIRE(*chosen, "%s: %s", argv[1],
            argv[1][0] == '-' ? "options come after the verb" : "unknown verb");
    return run_verb(*chosen, argc - 2, argv + 2);
}

/* A file opened later must not get the number of a closed stream, and with it what is printed. The
 * stand-in reads as empty, and cannot be written. */
static void plug_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int command_main(const Program *program, int argc, char **argv) {
    program_name = program->name;
    plug_closed_streams();
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is reported as a full disk is */
    setvbuf(stderr, NULL, _IOLBF, 0); /* so that the lines of several ranks do not mingle */
    const Verb *verb = NULL;
    tc_status status = dispatch(program, argc, argv, &verb);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = FAIL(TC_FILE_FAILED, "standard output: %s", strerror(errno));
    if (status != TC_OK)
        command_say("%s", tc_error_message());
    if (status == TC_INVALID)
        fprintf(stderr, "Try `%s%s%s --help`.\n", program_name, verb ? " " : "",
                verb ? verb->name : "");
    return command_exit_status(status);
}
