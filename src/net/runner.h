/* A runner's insides, shared with its profiler. */
#ifndef TERCET_NET_RUNNER_H
#define TERCET_NET_RUNNER_H

#include "net/forward.h"
#include "net/narrowing.h"

struct tc_runner {
    Plan plan;
    StageBuffers buffers[NET_MOST_LAYERS];
    NarrowStage *narrow; /* NULL unless stages with weights work in bytes or half floats */
    Store store;
    int capacity; /* images at once */

    /* The ends of the plan that are the caller's own buffers, and so need no copy. */
    bool reads_in_place, writes_in_place;

    Slice images, scores; /* what tc_runner_score copies through, once it has been called */

    Sequence sequence;
    struct {
        uint64_t images, scores; /* serial numbers */
        size_t count;
    } recorded;
};

/* Makes sure of `images` and `scores`. */
tc_status runner_allocate_ends(tc_runner *runner);

/* The maps of all stages, for a part of a job whose images and scores start at those slices. */
void runner_place_maps(const tc_runner *runner, Slice images, Slice scores, Maps *maps);

/* As forward_add, in the runner's precision. */
int runner_add_stage(const tc_runner *runner, Sequence *sequence, int stage, int images,
                     const Maps *maps);

#endif
