/* The filter bank: a plan of the planes to make from a tile, and of the shifted reads of them that
 * are its features. All planes have one spacing, and a margin of BANK_REACH. */
#ifndef TERCET_SEGMENT_BANK_H
#define TERCET_SEGMENT_BANK_H

#include "ops/planes.h"

enum {
    BANK_REACH = 18, /* no feature depends on a pixel further away */
    BANK_MOST_JOBS = 144,
    BANK_MOST_TAPS = 6400,
    BANK_MOST_FEATURES = 512,
    BANK_MOST_READS = 164, /* of all descriptors */
    BANK_MOST_DESCRIPTORS = 2
};

/* The order of work: these two passes, Gabors and relations, the next two, and descriptors. */
typedef enum FilterPass {
    FIRST_ACROSS,
    FIRST_DOWN,
    LATER_ACROSS,
    LATER_DOWN,
    FILTER_PASSES
} FilterPass;

typedef struct BankDescriptor {
    int first_read, count, to;
    bool is_sift; /* counts in units of the picture's brightest pixel, and is left alone if short */
} BankDescriptor;

/* Starts with its spacing and the picture's planes, whose first are the channels: brightness, and
 * then any two of colour. */
typedef struct Bank {
    Spacing spacing;
    int channels, planes;
    bool clips_gabors;

    int filter_counts[FILTER_PASSES], gabor_count, relation_count, descriptor_count;
    int tap_count, read_count, feature_count;
    FilterJob filters[FILTER_PASSES][BANK_MOST_JOBS];
    GaborJob gabors[BANK_MOST_JOBS];
    RelateJob relations[BANK_MOST_JOBS];
    BankDescriptor descriptors[BANK_MOST_DESCRIPTORS];
    float taps[BANK_MOST_TAPS];
    int reads[BANK_MOST_READS];
    int features[BANK_MOST_FEATURES];
} Bank;

void bank_plan_accurate(Bank *bank);
void bank_plan_fast(Bank *bank);
void bank_plan_paper(Bank *bank);

/* The offsets of a pixel and of those at each of `radii`, which end with 0, in the eight directions
 * of the compass. Gives their count; `offsets` may be NULL. */
int bank_star(Spacing spacing, int plane, const int *radii, int *offsets);

#endif
