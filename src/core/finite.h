/* Kernels may drop a NaN or keep it, by the processor, so the host looks for them itself. */
#ifndef TERCET_CORE_FINITE_H
#define TERCET_CORE_FINITE_H

#include <stdbool.h>
#include <stddef.h>

#include "core/status.h"

bool all_finite(const float *values, size_t count);

/* Checks `count` images of `values` floats each, from the one numbered `first`. */
tc_status check_images(const float *images, size_t first, size_t count, size_t values);

#endif
