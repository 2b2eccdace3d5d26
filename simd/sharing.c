#include "simd/sharing.h"

#include <sched.h>

enum {
    PIECES_A_RUN = 8,
    SPINS_BEFORE_YIELDING = 20000 /* some microseconds */
};

Sharing sharing_start(Tally *tallies, int threads) {
    for (int i = 0; i <= threads; i++)
        atomic_store_explicit(&tallies[i].value, 0, memory_order_relaxed);
    return (Sharing){threads, tallies, tallies + threads};
}

static int run_start(Sharing sharing, int owner, int groups) {
    return (int)(((int64_t)groups * owner + sharing.threads - 1) / sharing.threads);
}

bool sharing_take(Sharing sharing, int owner, int launch, int groups, int *first, int *end) {
    const int start = run_start(sharing, owner, groups);
    const uint64_t length = run_start(sharing, owner + 1, groups) - start;
    const uint64_t piece = (length + PIECES_A_RUN - 1) / PIECES_A_RUN;
    const uint64_t fresh = (uint64_t)launch << 32;
    _Atomic uint64_t *tally = &sharing.taken[owner].value;
    uint64_t seen = atomic_load_explicit(tally, memory_order_relaxed);
    uint64_t taken;
    do {
        taken = seen < fresh ? 0 : seen - fresh; /* a later launch's tally is past any length */
        if (taken >= length)
            return false;
    } while (!atomic_compare_exchange_weak(tally, &seen, fresh + taken + piece));
    *first = start + (int)taken;
    *end = start + (int)(taken + piece < length ? taken + piece : length);
    return true;
}

void sharing_finish(Sharing sharing, int groups, uint64_t total) {
    if (groups)
        atomic_fetch_add(&sharing.done->value, groups);
    for (int spins = 0; atomic_load(&sharing.done->value) < total;)
        if (spins < SPINS_BEFORE_YIELDING)
            spins++;
        else
            sched_yield();
}
