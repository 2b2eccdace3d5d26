/* What a preset fixes, beyond the numbers in its recipe. */
#ifndef TERCET_SEGMENT_PRESETS_H
#define TERCET_SEGMENT_PRESETS_H

#include "segment/bank.h"
#include "tercet/segment.h"

enum {
    PRESET_STARS = 4,
    PRESET_MOST_RADII = 8
};

typedef struct Preset {
    void (*plan_bank)(Bank *bank);
    /* The radii at which a classifier reads another's answers, by how often they were doubled. */
    int context[PRESET_STARS][PRESET_MOST_RADII];
    /* Grey pixels and features as they come, max-pooled labels and answers, a start from weights of
     * length 1, squared error, momentum at a constant rate, and dropout below full size. */
    bool is_original;
    double balance; /* a class is sampled in proportion to its pixels to the power 1 - balance */
    float weight_decay;
    tc_segment_recipe recipe;
} Preset;

const Preset *preset_of(tc_segment_preset preset);

#endif
