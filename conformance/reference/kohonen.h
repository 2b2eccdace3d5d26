/* The rules of self-organizing maps, by their definitions. NaN cells are left out. */
#ifndef TERCET_CONFORMANCE_REFERENCE_KOHONEN_H
#define TERCET_CONFORMANCE_REFERENCE_KOHONEN_H

#include "reference/arena.h"
#include "tercet/som.h"

typedef struct ReferenceMap {
    tc_lattice lattice;
    tc_neighbourhood neighbourhood;
    size_t columns;
    double *codebook;
} ReferenceMap;

/* Makes each node the mean of the rows, weighted by their winners' influence on it. */
void reference_batch_update(Arena *arena, ReferenceMap map, const double *data, size_t rows,
                            const int *winners, double radius);

/* `bounds` has the least and greatest weight of each column, or is NULL. */
void reference_online_step(ReferenceMap map, const double *row, double rate, double radius,
                           const double *bounds);

/* SOMGPU's update, on a ring of lattice.width nodes. */
void reference_ring_update(ReferenceMap map, const double *data, size_t rows, const int *winners,
                           double rate, int reach);

void reference_glyph(const double *pixels, int width, int height, int side, double *vector);

#endif
