/* A picture at every level, with the classifiers' answers for it, and the sweeps that fill it tile
 * by tile. Each tile is given all the pixels that it depends on, so tiles leave no seam. A sweep
 * may leave work in the engine's sequence. */
#ifndef TERCET_SEGMENT_PYRAMID_H
#define TERCET_SEGMENT_PYRAMID_H

#include "segment/engine.h"
#include "segment/image.h"

/* Each level has the picture's planes. At full size the answers of the even and of the odd stages
 * follow; below it, the answers of each level down to this one. */
typedef struct Pyramid {
    Sheet levels[TC_MOST_LEVELS];
    Tone tone;
} Pyramid;

uint64_t pyramid_floats(const tc_segmenter *segmenter, int width, int height);
Pyramid pyramid_new(Engine *engine, int width, int height);

/* Reads the picture and finds its tone. `hash`, unless NULL, takes in its pixels. */
tc_status pyramid_load(Engine *engine, const tc_image *image, Pyramid *pyramid, uint64_t *hash);

/* Scales the loaded picture as the segmenter expects, and makes its halvings. */
tc_status pyramid_standardise(Engine *engine, const Pyramid *pyramid);

typedef struct Variations {
    Variation of[MOST_PICTURE_PLANES];
} Variations;

extern const Variations UNVARIED;

/* Makes `copy` from a standardised pyramid. */
tc_status pyramid_vary(Engine *engine, const Pyramid *from, const Variations *variations,
                       bool flips, Pyramid *copy);

/* Runs a classifier, once all before it have run. */
tc_status pyramid_classify(Engine *engine, const Pyramid *pyramid, int classifier);
Sheet pyramid_answers(const tc_segmenter *segmenter, const Pyramid *pyramid, int stage, int level);

/* Spots of one pyramid, from the top down, on the host and on the device. */
typedef struct SpotList {
    const Spot *spots;
    Slice slice;
    int count;
} SpotList;

/* Fills the spots' rows of the pool with what the classifier would see there. */
tc_status pyramid_sample(Engine *engine, const Pyramid *pyramid, int classifier, SpotList list,
                         Pool pool);

#endif
