/* The one table of cases, for tercet-conformance and for the Criterion tests. */
#ifndef TERCET_CONFORMANCE_CASES_CASES_H
#define TERCET_CONFORMANCE_CASES_CASES_H

#include "harness/check.h"

/* NULL past the last. */
const Case *case_at(int index);

#endif
