#include "verbs.h"

int main(int argc, char **argv) {
    static const Verb *const verbs[] = {
        &devices_verb, &inspect_verb, &bench_verb, &draw_verb, NULL,
    };
    static const Program program = {"tercet", "Shows Tercet's devices, files and speed.", verbs};
    return command_main(&program, argc, argv);
}
