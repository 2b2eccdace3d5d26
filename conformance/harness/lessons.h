/* One step of an LDNN's training on random samples, beside the reference. */
#ifndef TERCET_CONFORMANCE_HARNESS_LESSONS_H
#define TERCET_CONFORMANCE_HARNESS_LESSONS_H

#include "harness/check.h"
#include "ops/ldnn.h"
#include "reference/ldnn.h"

typedef struct Rehearsal {
    Store store; /* the caller releases it */
    LdnnTrainer trainer;
    Slice step;
    ReferenceLdnn reference; /* with the weights from before the step */
    double *batch;           /* as it is drawn: rows of inputs + 1 */
    double *gradient;
} Rehearsal;

/* Weights for inputs of about 1, under which a group says yes now and then. */
double *lesson_weights(Check *check, Ldnn net);

/* Takes a step, and checks its gradient and errors. */
tc_status lesson_rehearse(Check *check, const LdnnLesson *lesson, float rate, Rehearsal *rehearsal);

#endif
