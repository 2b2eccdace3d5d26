/* The rules that train a map, on data that is already on the device. Each takes a stack of maps in
 * the same launches as one, except the ring's. Rates and radii are read from buffers, so a recorded
 * sequence serves a whole schedule. */
#ifndef TERCET_OPS_KOHONEN_H
#define TERCET_OPS_KOHONEN_H

#include "kernels/parts/lattice.h"
#include "ops/kmeans.h"
#include "tercet/som.h"

Lattice lattice_of(tc_lattice lattice, tc_neighbourhood neighbourhood);

/* The rows of the lattice that a codebook holds, when a map is divided among devices. */
typedef struct Band {
    int top, rows;
} Band;

/* The second half of a batch epoch, after nearest_add_search and kmeans_add_totals. Between the
 * halves, the totals of other rows can be added in. They cover the whole lattice, and the contest's
 * codebook the band. `radius` holds one float. The neighbourhood is not the Mexican hat. */
void kohonen_add_batch_update(Sequence *sequence, const Contest *contest, Lattice lattice,
                              Band band, Slice totals, Slice radius);

/* A whole batch epoch. `winners` and `totals` are written; see kmeans.h for their sizes. */
void kohonen_add_batch_epoch(Sequence *sequence, const Contest *contest, Lattice lattice,
                             Slice winners, Slice totals, Slice radius);

typedef struct OnlineSteps {
    int count;
    Slice order;    /* an int a step: the row */
    Slice schedule; /* two floats a step: the rate and the radius */
    Slice bounds;   /* for the Mexican hat: the least and greatest weight of each column */
} OnlineSteps;

/* All the steps, for all the maps, in one launch. */
void kohonen_add_online(Sequence *sequence, const Contest *contest, Lattice lattice,
                        const OnlineSteps *steps);

/* SOMGPU's update of one ring, after a search by dot product. `pace` holds a rate and a radius. */
void kohonen_add_ring_update(Sequence *sequence, const Contest *contest, Slice winners, Slice pace);

/* Makes [count][side][side] vectors of pictures, as cl/kernels/glyph.h describes. */
void kohonen_add_glyphs(Sequence *sequence, Slice pixels, Slice frames, int count, int side,
                        Slice vectors);

#endif
