/* Planes of pixels, and the original CHM's features as their definitions read. */
#ifndef TERCET_CONFORMANCE_REFERENCE_PLANES_H
#define TERCET_CONFORMANCE_REFERENCE_PLANES_H

#include <stdbool.h>

#include "reference/arena.h"

enum {
    REFERENCE_FEATURES = 476
};

typedef struct Field {
    double *values;
    int width, height;
} Field;

/* Mirrored without end. */
double reference_pixel(Field field, int x, int y);

/* The taps are centred on (count - 1) / 2. */
double reference_filtered(Field field, const double *across, int columns, const double *down,
                          int rows, int x, int y);

Field reference_halved(Arena *arena, Field field, bool takes_greatest);
Field reference_doubled(Arena *arena, Field field, int times, int width, int height);

/* Of a wave at that angle under a Gaussian, out to 3 sigma. */
double reference_gabor(Field field, int sigma, double wavelength, double degrees, bool clips, int x,
                       int y);

/* A gradient's share in one of SIFT's 8 directions, and in one of HOG's 9 bins. */
double reference_lobe(double across, double down, int lobe);
double reference_bin(double across, double down, int bin);

void reference_descriptor(double *values, int count, double shortest);

/* Writes the pixel and those 1 to `radius` away in eight directions. Gives the next place. */
double *reference_star(Field field, int radius, int x, int y, double *out);

void reference_features(Field field, double brightest, int x, int y, double *out);

#endif
