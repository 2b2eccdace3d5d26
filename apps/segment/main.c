#include "job.h"

int main(int argc, char **argv) {
    static const Verb *const verbs[] = {&train_verb, &predict_verb, &evaluate_verb, NULL};
    static const Program program = {
        "tercet-segment",
        "Gives every pixel a class, with a cascaded hierarchical model.\n"
        "This is research software, not a medical device.",
        verbs};
    return command_main(&program, argc, argv);
}
