/* What the cases of whole nets share. */
#ifndef TERCET_CONFORMANCE_HARNESS_NETS_H
#define TERCET_CONFORMANCE_HARNESS_NETS_H

#include "harness/volumes.h"

/* With biases and statistics moved off 0 and 1, which would hide a mistake in them. */
tc_status nets_make(Check *check, tc_shape input, const char *layers, tc_net **net);

/* The batch is one image short, so that the job has a full part and a remainder. */
tc_status nets_expect_scores(Check *check, const tc_net *net, tc_runner_options options,
                             Volume images, size_t count, Expected expected);

#endif
