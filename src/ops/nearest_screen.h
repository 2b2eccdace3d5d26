/* What the two ways of searching share. */
#ifndef TERCET_OPS_NEAREST_SCREEN_H
#define TERCET_OPS_NEAREST_SCREEN_H

#include "ops/nearest.h"

/* How a search is cut into groups, each a tile of rows and a part of the nodes. */
typedef struct Cut {
    int height, tiles; /* rows in a tile, and tiles in all maps */
    int part_nodes, parts;
    int staged_columns;
    int scratch_floats; /* for the staged rows, and afterwards the gangs' rankings */
} Cut;

/* For a variant with a register tile of `vectors` by `nodes`. */
Cut nearest_cut(const tc_device *device, const Contest *contest, const Variant *variant,
                int vectors, int nodes);

/* Whether the screen can find the contest's Euclidean winners, and is the faster way. */
bool screen_suits(const tc_device *device, const Contest *contest);

void screen_add_search(Sequence *sequence, const Contest *contest, Slice winners);

#endif
