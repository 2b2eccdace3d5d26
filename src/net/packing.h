/* A net's weights between the host's layout and a plan's, which has spare channels. */
#ifndef TERCET_NET_PACKING_H
#define TERCET_NET_PACKING_H

#include "net/plan.h"
#include "ops/store.h"

/* Sends `values`, laid out as the weights of `net` are. */
tc_status packing_write(Slice slice, const Plan *plan, const tc_net *net, const float *values);

/* Into a new buffer. A failure is kept in the store. */
Slice packing_upload(Store *store, const Plan *plan, const tc_net *net);

/* Writes `values`, laid out as the weights of `net` are. */
tc_status packing_download(Slice slice, const Plan *plan, const tc_net *net, float *values);

#endif
