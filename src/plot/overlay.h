#ifndef TERCET_PLOT_OVERLAY_H
#define TERCET_PLOT_OVERLAY_H

#include <stdint.h>

/* One value a pixel, row by row. */
typedef struct Plane {
    const float *values;
    int width, height;
} Plane;

/* Writes `grey`, which runs from 0 to 1, as RGB. Over it lies `heat`, stretched to its size: clear
 * at 0, then red, and yellow at `hottest`. */
void overlay_heat(Plane grey, Plane heat, float hottest, uint8_t *rgb);

#endif
