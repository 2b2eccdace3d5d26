/* A segmenter's workplace on a device: a stack of planes the size of a tile, the filter bank that
 * fills it, the fitted classifiers, and the depot. */
#ifndef TERCET_SEGMENT_ENGINE_H
#define TERCET_SEGMENT_ENGINE_H

#include "ops/ldnn.h"
#include "segment/depot.h"
#include "segment/segmenter.h"

typedef struct Engine {
    const tc_segmenter *segmenter;
    tc_device *device;
    uint64_t room; /* floats that the device had free at the start */
    Store store;
    Sequence sequence;
    Depot depot;

    Planes stack; /* the largest tile; each plane has a margin around it */
    int band_rows;
    Bank bank;
    Slice taps, reads;
    Jobs filters[FILTER_PASSES], gabors, relations;
    LdnnMap maps[MOST_CLASSIFIERS];
} Engine;

/* Destroy the engine whether or not this succeeds. */
tc_status engine_create(tc_device *device, const tc_segmenter *segmenter, Engine **engine);
void engine_destroy(Engine *engine);

/* Puts a newly fitted classifier on the device. */
tc_status engine_adopt(Engine *engine, int classifier);

/* Empties the depot, for sheets of that many floats in all and at most that width. */
tc_status engine_reserve(Engine *engine, uint64_t floats, int widest);

/* Runs what has been added to the sequence, as must be done before the host reads any of it. */
tc_status engine_run(Engine *engine);

/* The same, unless it can wait for more. */
tc_status engine_run_soon(Engine *engine);

/* Runs the filter bank on a tile of the stack whose channels are filled, with their margins. */
void engine_add_bank(Engine *engine, Planes tile, float brightest);

#endif
