/* Groups are offered in random order, and each is held out if that brings the classes nearer to
 * their share. */
#include <math.h>

#include "core/memory.h"
#include "core/random.h"
#include "tercet/metrics.h"

#define NO_MORE SIZE_MAX

typedef struct Tally {
    size_t total, held, offered;
} Tally;

/* How far a class is from its share. To have nothing held out is worse than any excess. */
static double distance(size_t held, size_t total, double share) {
    return held ? fabs((double)held / (double)total - share) : 1;
}

static bool improves(const Tally *tallies, int classes, double share) {
    double gain = 0;
    for (const Tally *tally = tallies; tally < tallies + classes; tally++) {
        if (tally->offered == 0)
            continue;
        const size_t after = tally->held + tally->offered;
        if (after == tally->total)
            return false;
        gain += distance(tally->held, tally->total, share) - distance(after, tally->total, share);
    }
    return share > 0 && gain > 0;
}

/* The members of a group are a chain, from `first` through `next`. */
static void offer_group(size_t first, const size_t *next, const int *labels, Tally *tallies,
                        int classes, double share, bool *held_out) {
    for (size_t i = first; i != NO_MORE; i = next[i])
        tallies[labels[i]].offered++;
    const bool is_taken = improves(tallies, classes, share);
    for (size_t i = first; i != NO_MORE; i = next[i]) {
        held_out[i] = is_taken;
        tallies[labels[i]].held += is_taken;
        tallies[labels[i]].offered = 0;
    }
}

tc_status tc_split(const int *labels, const size_t *groups, size_t count, double share,
                   uint64_t seed, bool *held_out) {
    REQUIRE(share >= 0 && share < 1, "the share held out must be at least 0 and below 1");
    AUTO_FREE size_t *firsts = NULL;
    AUTO_FREE size_t *next = NULL;
    TRY(ALLOCATE(firsts, count));
    TRY(ALLOCATE(next, count));
    for (size_t group = 0; group < count; group++)
        firsts[group] = NO_MORE;
    int classes = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t group = groups ? groups[i] : i;
        REQUIRE(labels[i] >= 0 && labels[i] < INT16_MAX && group < count,
                "example %zu has a label or group out of range", i);
        classes = labels[i] < classes ? classes : labels[i] + 1;
        next[i] = firsts[group];
        firsts[group] = i;
    }

    AUTO_FREE Tally *tallies = NULL;
    TRY(ALLOCATE(tallies, classes));
    for (size_t i = 0; i < count; i++)
        tallies[labels[i]].total++;
    Random random;
    random_seed(&random, seed);
    random_shuffle(&random, firsts, count);
    for (size_t group = 0; group < count; group++)
        offer_group(firsts[group], next, labels, tallies, classes, share, held_out);
    return TC_OK;
}
