/* Choosing the pixels that classifiers learn from.
 *
 * One list serves every level: a coarse pixel is drawn as often as the pixels within it are, and
 * takes the class of the one drawn. On average that is their mean, and no labels are halved. */
#ifndef TERCET_SEGMENT_SPOTS_H
#define TERCET_SEGMENT_SPOTS_H

#include "core/random.h"
#include "segment/pyramid.h"

typedef struct Labels {
    const tc_segmenter *segmenter;
    const tc_image *images;
    size_t count;
    int copies; /* of each image; pyramid image * copies + copy is flipped if the copy is odd */
    uint64_t pixels[TC_MOST_MASK_CLASSES], labelled;
} Labels;

/* Fills in the pixels of each class, which must all have some. `hash` takes in the classes. */
tc_status labels_count(Labels *labels, uint64_t *hash);

/* Draws `count` spots, spread evenly over each class and with their rows in random order. Those of
 * pyramid p are from `starts[p]` up to `starts[p + 1]`. */
tc_status spots_draw(const Labels *labels, Random *random, int count, Spot *spots, int *starts);

#endif
