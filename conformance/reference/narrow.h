/* Layers of bytes and of half floats by their definitions. */
#ifndef TERCET_CONFORMANCE_REFERENCE_NARROW_H
#define TERCET_CONFORMANCE_REFERENCE_NARROW_H

#include "reference/arena.h"
#include "reference/layers.h"

/* `steps` has one for each output, and `input` a step and a zero, as tercet/net.h describes. Sums
 * are whole numbers; each other operation is rounded to a float. */
void reference_convolve_bytes(Volume in, Filters filters, const double *steps, const double *input,
                              Volume out, Arena *arena);

void reference_convolve_halves(Volume in, Filters filters, Volume out, Arena *arena);

/* Means as an int8 net takes them: added row by row in floats, and multiplied by the reciprocal. */
void reference_average_floats(Volume in, Pool pool, Volume out);

#endif
