#include "job.h"
#include "ranks/ranks.h"

int main(int argc, char **argv) {
    static const Verb *const verbs[] = {&train_verb, &map_verb,    &evaluate_verb,
                                        &plot_verb,  &export_verb, NULL};
    static const Program program = {
        "tercet-som",
        "Trains self-organizing maps on tables, cytometry files and pictures of characters.\n"
        "DATA is CSV, TSV, .npy, .lrn, dense text, FCS, or a folder of FCS files or pictures.",
        verbs};
    return ranks_main(&program, argc, argv);
}
