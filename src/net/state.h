/* All that a trainer or a per-image descent has learnt, as floats on the host. Their layout is the
 * same on every device. Loading them into one that was made alike continues it to the bit. */
#ifndef TERCET_NET_STATE_H
#define TERCET_NET_STATE_H

#include "tercet/sgd.h"

/* A trainer's state is its weights, then Adam's two moments of each if it has them and they are
 * asked for, and last a sum of losses for each place in a batch. */
size_t trainer_state_floats(const tc_trainer *trainer, bool with_moments);

/* Fails with TC_DIVERGED if a weight or moment is not finite. */
tc_status trainer_fetch_state(tc_trainer *trainer, bool with_moments, float *state);

/* The state is that after `steps` steps, the last `recent` of which are in its losses. Without
 * moments, Adam starts afresh, while dropout and augmentation go on. */
tc_status trainer_load_state(tc_trainer *trainer, bool with_moments, const float *state,
                             uint64_t steps, uint64_t recent);

/* A descent's state is laid out as the net's weights. But if the set is one block, the first matrix
 * is still the one that it began with, and in its place stands a row for each image. */
size_t sgd_state_floats(const tc_sgd *sgd);
tc_status sgd_fetch_state(tc_sgd *sgd, float *state);
tc_status sgd_load_state(tc_sgd *sgd, const float *state);

#endif
