/* Fails each allocation and driver call of some work in turn, Jansson's allocations too:
 *
 *     SWEEP(.work = save_and_load, .context = finder);
 *
 * core/fault.h has the fields and what is asserted. The time grows with the square of the work's
 * steps, so several short sweeps are cheaper than a long one. `--verbose` shows each one's count.
 */
#ifndef TERCET_TESTS_SWEEP_H
#define TERCET_TESTS_SWEEP_H

#include "core/fault.h"

/* Gives the number of faults that it injected. */
#define SWEEP(...) sweep_or_fail(&(Sweep){__VA_ARGS__}, __FILE__, __LINE__)
long sweep_or_fail(const Sweep *sweep, const char *file, int line);

#endif
