/* From stored samples to values in real units: the one place that does so for every format. */
#ifndef TERCET_IO_SAMPLES_H
#define TERCET_IO_SAMPLES_H

#include "io/codec.h"

/* With `labels`, a palette's indices are the values. */
int samples_channels(const Raster *raster, bool labels);
int samples_bits(const Raster *raster);
tc_units samples_units(const Raster *raster);

/* The values of the least and greatest sample, if the file's depth can be taken at its word. */
bool samples_stated_window(const Raster *raster, tc_window *window);

/* Whether the stored bytes are the values already, and span 0 to 255. */
bool samples_are_plain_bytes(const Raster *raster);

/* Writes `channels` values, as samples_channels gave it, for each pixel. */
void samples_to_values(const Raster *raster, bool labels, int channels, int frame,
                       const void *samples, size_t pixels, float *values);

#endif
