/* The three ways of searching, which give the same bits, and what they share. */
#ifndef TERCET_OPS_NEAREST_WAYS_H
#define TERCET_OPS_NEAREST_WAYS_H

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

/* The WANTS_ flags of the ranks that are not empty. */
int ranks_wanted(Ranks ranks);

#define RANK_SLICES(ranks)                                                                         \
    .winners = (ranks).winners, .scores = (ranks).scores, .runners_up = (ranks).runners_up,        \
    .second_scores = (ranks).second_scores

/* Every row against every node. */
void direct_add_search(Sequence *sequence, const Contest *contest, tc_metric metric, Ranks ranks);

/* These two first rule out most nodes cheaply. They take one map, by Euclidean distance, with no
 * missing cells. Each says whether it can do such a contest, and is the faster way. */
bool screen_suits(const tc_device *device, const Contest *contest);
void screen_add_search(Sequence *sequence, const Contest *contest, Slice winners);

bool sieve_fits(const tc_device *device, const Contest *contest); /* faster or not */
bool sieve_suits(const tc_device *device, const Contest *contest);
void sieve_add_search(Sequence *sequence, const Contest *contest, Ranks ranks);

#endif
