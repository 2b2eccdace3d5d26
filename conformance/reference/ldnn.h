/* An LDNN, a sample at a time. Weights are [input][head][unit][group]. */
#ifndef TERCET_CONFORMANCE_REFERENCE_LDNN_H
#define TERCET_CONFORMANCE_REFERENCE_LDNN_H

#include <stdbool.h>

#include "kernels/parts/ldnn.h"
#include "reference/arena.h"

typedef struct ReferenceLdnn {
    Ldnn net;
    double *weights;
    double *outputs; /* of the units, for the latest sample */
} ReferenceLdnn;

ReferenceLdnn reference_ldnn(Arena *arena, Ldnn net, double *weights);

void reference_ldnn_answer(const ReferenceLdnn *ldnn, const double *inputs, bool was_dropped,
                           double *answers);

/* Adds the derivative of a sample's loss by each weight, and gives its squared error. Dropout is
 * settled by the step's key and the sample's place in the batch. */
double reference_ldnn_gradient(const ReferenceLdnn *ldnn, LdnnLoss loss, const double *sample,
                               int key, int place, double *gradient);

#endif
