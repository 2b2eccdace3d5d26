/* From the values in masks to classes. */
#ifndef TERCET_MASKS_LEGEND_H
#define TERCET_MASKS_LEGEND_H

#include "core/status.h"
#include "tercet/masks.h"

enum {
    TALLY_MOST_VALUES = 2 * TC_MOST_MASK_CLASSES,
    NO_CLASS = -1
};

typedef struct Sighting {
    int value;
    uint64_t pixels;
    int frame, x, y; /* the first of them */
} Sighting;

/* The first values that were seen, and how many pixels have others. Starts as zeros. */
typedef struct Tally {
    int count;
    Sighting values[TALLY_MOST_VALUES];
    uint64_t others;
} Tally;

void tally_add(Tally *tally, Sighting sighting);

/* Masks of two classes are saved as 0 and 1, 0 and 255, or 0 and 65535. */
bool value_means_on(int value);

tc_status value_parse(const char *text, int *value);

/* The legend that options give before any mask is seen: what to ignore, and one of two classes. */
tc_status legend_begin(const tc_mask_options *options, tc_legend *legend);

/* Completes it from the labelled pixels of all masks. `mixes_ons` if any one mask has two values
 * that mean "on", which are then classes of their own. */
tc_status legend_finish(const Tally *all, bool mixes_ons, tc_legend *legend);

/* A class, TC_UNLABELLED or NO_CLASS. */
int legend_class_of(const tc_legend *legend, int value);

typedef struct ValueList {
    char text[TALLY_MOST_VALUES * 12];
} ValueList;

ValueList values_listed(const int *values, int count);

#endif
