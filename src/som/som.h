#ifndef TERCET_SOM_SOM_H
#define TERCET_SOM_SOM_H

#include "core/status.h"
#include "som/features.h"

/* The squares of a million differences of such values still add up to a float. */
#define LARGEST_CELL 1e15F

enum {
    ONLINE_STEPS = 1 << 13 /* in a launch, at most */
};

/* `info` points into the rest. */
struct tc_som {
    tc_som_info info;
    uint64_t fingerprint; /* of the training rows and the start */
    float *offsets, *scales;
    float *bounds; /* the least and greatest of each column in training, scaled */
    float *codebook;
    uint64_t *hits;
    int *classes;
    const char **class_names;
    FeatureMemory feature_memory;
};

/* What model files and command lines call each value of an enumeration. Each ends with NULL. */
extern const char *const RULE_NAMES[], *const NEIGHBOURHOOD_NAMES[];
extern const char *const START_NAMES[], *const SCALING_NAMES[];

/* A map of zeros. `design` is complete. */
tc_status som_allocate(const tc_som_design *design, const tc_features *features, tc_som **som);

/* Passes `status` on, destroying the map if that is a failure. */
tc_status som_keep_if_ok(tc_status status, tc_som **som);

tc_status som_set_class_names(tc_som *som, const char *const *names, int count);

static inline size_t som_weights(const tc_som *som) {
    return (size_t)som->info.nodes * som->info.columns;
}

static inline bool som_is_ring(const tc_som *som) {
    return som->info.design.rule == TC_RULE_RING;
}

/* Whether two nodes are neighbours. On a rectangular lattice, diagonal ones are. */
bool nodes_touch(tc_lattice lattice, int a, int b);

tc_status rows_check(const tc_rows *rows);

/* Points `values` at the rows: where they are, or in `room` if they have to be read. */
tc_status rows_get(const tc_rows *rows, size_t first, size_t count, float *room,
                   const float **values);

/* Gives each row a length of 1, unless it is all zeros. */
void make_unit(float *rows, size_t count, size_t columns);

/* Scales rows as the map sees them; `from` may be `to`. `first` numbers them for messages.
 * `has_missing` is set if a cell is missing, and otherwise left. */
tc_status som_scale(const tc_som *som, const float *from, size_t first, size_t count, float *to,
                    bool *has_missing);

#endif
