/* Plain per-image descent, as tercet/sgd.h defines it. */
#ifndef TERCET_CONFORMANCE_REFERENCE_SGD_H
#define TERCET_CONFORMANCE_REFERENCE_SGD_H

#include "reference/net.h"

/* One step on one image. Returns its scores from before the step. */
Volume reference_sgd_step(ReferenceNet *net, Volume image, int label, double first_rate,
                          double rate, double clip);

#endif
