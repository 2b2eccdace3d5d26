/* What a driver needs of the process, and what the process needs protecting from. */
#ifndef TERCET_OPENCL_PROCESS_H
#define TERCET_OPENCL_PROCESS_H

#include <signal.h>

#include "core/status.h"

/* Before the first driver starts: bounds POCL's threads and finds it a cache folder. Drivers read
 * their settings once, so only the first call counts. */
void process_prepare(int threads, tc_listener listener);

/* Where built kernels are kept, or NULL if they cannot be. */
const char *process_cache_folder(void);

/* POCL and its LLVM replace signal handlers when they start and when they first compile. */
typedef struct SignalHandlers {
    struct sigaction actions[SIGSYS + 1];
} SignalHandlers;

/* Threads take turns at starting a driver and at building, and leave the handlers as they found
 * them. POCL shows a second thread its devices before it has made them. */
void process_take_turn(SignalHandlers *handlers);
void process_end_turn(const SignalHandlers *handlers);

#endif
