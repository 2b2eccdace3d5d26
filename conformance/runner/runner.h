/* The command line of tercet-conformance, and of users' own checks. */
#ifndef TERCET_CONFORMANCE_RUNNER_RUNNER_H
#define TERCET_CONFORMANCE_RUNNER_RUNNER_H

#include "harness/check.h"

/* Gives the cases in turn, and then NULL. */
typedef const Case *CaseAt(int index);

int runner_main(const char *name, CaseAt *cases, int argc, char **argv);

#endif
