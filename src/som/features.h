/* A copy of a tc_features that owns what it points to. */
#ifndef TERCET_SOM_FEATURES_H
#define TERCET_SOM_FEATURES_H

#include "tercet/som.h"

typedef struct FeatureMemory {
    const char **names, **channels, **label_column, **unlabelled;
    float *spillover;
} FeatureMemory;

/* Checks and copies. Release the memory, which starts as zeros, whether or not this succeeds. */
tc_status features_copy(tc_features given, FeatureMemory *memory, tc_features *copy);
void features_release(FeatureMemory *memory);

#endif
