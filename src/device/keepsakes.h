/* What a device keeps between calls: workspace for sequences, and the latest one-off sequence. */
#ifndef TERCET_DEVICE_KEEPSAKES_H
#define TERCET_DEVICE_KEEPSAKES_H

#include "device/sequence.h"

/* Memory for one launch of a sequence to pass to the next; others may overwrite it after that. An
 * empty slice on failure, which the sequence keeps. */
Slice sequence_workspace(Sequence *sequence, size_t floats);

/* The bytes that workspaces hold already. */
uint64_t keepsakes_workspace_bytes(const tc_device *device);

/* As sequence_run_once, but launches that equal those of the previous call reuse its recording. */
tc_status sequence_run_like_before(Sequence *sequence);

/* Drops that recording, which may name a buffer that is going. */
void keepsakes_forget_sequence(tc_device *device);
void keepsakes_release(tc_device *device);

#endif
