/* A runner's convolutions and dense layers in bytes or half floats. The stages between stay floats.
 */
#ifndef TERCET_NET_NARROWING_H
#define TERCET_NET_NARROWING_H

#include "net/plan.h"
#include "ops/narrow.h"

typedef struct NarrowStage {
    NarrowPlan plan;
    Slice weights;
    Slice input;          /* encoded; or the rings, if the stage before has `lines` */
    const Variant *lines; /* with which the next stage runs inside this one */
} NarrowStage;

/* Plans the stages that have weights, and uploads those. `stages` has a place for all of the
 * plan's. */
tc_status narrowing_begin(Store *store, const Plan *plan, const tc_net *net, tc_method method,
                          NarrowStage *stages);
void narrowing_allocate(Store *store, const Plan *plan, int images, NarrowStage *stages);

/* Whether a map goes from one narrow stage to the next, and so never exists as floats. */
bool narrowing_skips(const Plan *plan, int map);

/* As forward_add, for a stage with weights. */
int narrowing_add(Sequence *sequence, const Plan *plan, int index, int images, const Maps *maps,
                  const NarrowStage *stages);

#endif
