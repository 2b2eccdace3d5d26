/* Samples that lie in another order than upright rows: turned, mirrored, planar or packed. */
#ifndef TERCET_IO_GRID_H
#define TERCET_IO_GRID_H

#include <stddef.h>
#include <stdint.h>

/* Sample s of upright pixel (x, y) is at origin + x * column_step + y * row_step + s * sample_step.
 * All four are in bytes. */
typedef struct Grid {
    int64_t origin, column_step, row_step, sample_step;
    int width, samples, sample_bytes;
} Grid;

/* Copy between `stored`, which the grid describes, and packed upright rows. */
void grid_gather(const Grid *grid, const void *stored, int first_row, int rows, void *upright);
void grid_scatter(const Grid *grid, void *stored, int first_row, int rows, const void *upright);

void grid_swap_bytes(void *samples, size_t count, int sample_bytes);

/* Spreads samples of up to 16 bits, packed from each byte's top, into bytes or, above 8 bits, into
 * uint16_t. It works in place too. */
void grid_unpack_bits(const uint8_t *packed, int bits, size_t count, void *samples);

#endif
