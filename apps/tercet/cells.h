#ifndef TERCET_TERCET_CELLS_H
#define TERCET_TERCET_CELLS_H

#include "core/random.h"
#include "core/status.h"

/* Writes a noisy picture of cells in FOLDER/images, and the mask of their membranes in
 * FOLDER/labels. */
tc_status cells_draw(Random *random, const char *folder, int number);

#endif
