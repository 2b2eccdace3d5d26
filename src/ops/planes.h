/* Planes of pixels on a device: windows, resampling and filters. */
#ifndef TERCET_OPS_PLANES_H
#define TERCET_OPS_PLANES_H

#include "device/grid.h"
#include "kernels/descriptor.h"
#include "kernels/filter.h"
#include "kernels/gabor.h"
#include "kernels/relate.h"
#include "kernels/vary.h"

typedef struct Planes {
    Slice slice; /* the first plane's top left pixel */
    int width, height, count;
    Spacing spacing;
} Planes;

/* With nothing between rows or planes. */
Planes planes_plain(Slice slice, int width, int height, int count);

/* The rectangle whose corner is (left, top), which may lie in a margin. */
Planes planes_part(Planes planes, int left, int top, int width, int height);

/* `count` of the planes, from `first` on. */
Planes planes_range(Planes planes, int first, int count);

/* Where a window lies in planes that are doubled in size some times, cut to `width` x `height`,
 * flipped or not, and mirrored about their edges. */
typedef struct Window {
    int left, top;
    int width, height, doublings;
    bool flips;
    int first_row; /* of the source, if only a band of its rows is given */
} Window;

void planes_add_window(Sequence *sequence, Planes in, Window window, Planes out);

/* `out` has half the size, rounded up. */
void planes_add_halving(Sequence *sequence, Planes in, bool takes_greatest, Planes out);

/* Varies one plane, which has a margin. `out` lies at (left, top) in a picture of that width. */
void planes_add_variation(Sequence *sequence, Planes in, Variation variation, int left, int top,
                          int whole_width, Planes out);

/* A table of a kernel's jobs. Their offsets count from the slice of the planes that they are run
 * on, and their sizes from those planes' size. */
typedef struct Jobs {
    Slice table;
    int count;
    int most_columns, most_rows; /* that any has more */
} Jobs;

void planes_add_filters(Sequence *sequence, Jobs jobs, Slice taps, Planes in, Planes out);
void planes_add_gabors(Sequence *sequence, Jobs jobs, Slice taps, bool clips, Planes planes);
void planes_add_relations(Sequence *sequence, Jobs jobs, Planes planes);

/* See kernels/descriptor.h. */
typedef struct Descriptor {
    Slice offsets;
    int count, to;
    float unit, shortest;
} Descriptor;

void planes_add_descriptor(Sequence *sequence, Descriptor descriptor, Planes planes);

#endif
