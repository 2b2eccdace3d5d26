#include "cases/cases.h"
#include "runner/runner.h"

int main(int argc, char **argv) {
    return runner_main("tercet-conformance", case_at, argc, argv);
}
