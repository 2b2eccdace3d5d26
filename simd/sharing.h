/* Sharing a sequence's groups among the threads of one OpenMP region.
 *
 * Each thread has the same run of a launch's groups at every replay, so that its data stays in its
 * cache, and takes from the others' runs when its own is done. Threads wait for a launch's groups,
 * never for each other: on a busy machine, one that is not running holds nobody up for long. */
#ifndef TERCET_SIMD_SHARING_H
#define TERCET_SIMD_SHARING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* On a line of cache of its own. */
typedef struct Tally {
    _Alignas(128) _Atomic uint64_t value;
} Tally;

typedef struct Sharing {
    int threads;
    Tally *taken; /* from each thread's run: the launch's number, and below it a count of groups */
    Tally *done;  /* groups, of all launches so far */
} Sharing;

/* `tallies` has one for each thread and one more. */
Sharing sharing_start(Tally *tallies, int threads);

/* Takes some groups, first..end-1, from the run of `owner`, unless it has none left. */
bool sharing_take(Sharing sharing, int owner, int launch, int groups, int *first, int *end);

/* Counts this thread's groups of a launch as done, and waits until `total` are. */
void sharing_finish(Sharing sharing, int groups, uint64_t total);

#endif
