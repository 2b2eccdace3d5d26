#include "io/grid.h"

#include <string.h>

static inline void copy_each(char *to, int64_t to_step, const char *from, int64_t from_step,
                             int count, size_t size) {
    for (int i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, size);
}

/* Constant sizes turn each memcpy into one move. */
static void copy_strided(char *to, int64_t to_step, const char *from, int64_t from_step, int count,
                         int size) {
    if (to_step == size && from_step == size)
        memcpy(to, from, (size_t)count * size);
    else if (size == 1)
        copy_each(to, to_step, from, from_step, count, 1);
    else if (size == 2)
        copy_each(to, to_step, from, from_step, count, 2);
    else if (size == 4)
        copy_each(to, to_step, from, from_step, count, 4);
    else
        copy_each(to, to_step, from, from_step, count, 8);
}

static int64_t stored_offset(const Grid *grid, int row, int sample) {
    return grid->origin + row * grid->row_step + sample * grid->sample_step;
}

static int64_t upright_offset(const Grid *grid, int row, int sample) {
    return ((int64_t)row * grid->width * grid->samples + sample) * grid->sample_bytes;
}

void grid_gather(const Grid *grid, const void *stored, int first_row, int rows, void *upright) {
    const int pixel_bytes = grid->samples * grid->sample_bytes;
    for (int y = 0; y < rows; y++)
        for (int s = 0; s < grid->samples; s++)
            copy_strided((char *)upright + upright_offset(grid, y, s), pixel_bytes,
                         (const char *)stored + stored_offset(grid, first_row + y, s),
                         grid->column_step, grid->width, grid->sample_bytes);
}

void grid_scatter(const Grid *grid, void *stored, int first_row, int rows, const void *upright) {
    const int pixel_bytes = grid->samples * grid->sample_bytes;
    for (int y = 0; y < rows; y++)
        for (int s = 0; s < grid->samples; s++)
            copy_strided((char *)stored + stored_offset(grid, first_row + y, s), grid->column_step,
                         (const char *)upright + upright_offset(grid, y, s), pixel_bytes,
                         grid->width, grid->sample_bytes);
}

void grid_swap_bytes(void *samples, size_t count, int sample_bytes) {
    if (sample_bytes == 2)
        for (uint16_t *sample = samples; count--; sample++)
            *sample = __builtin_bswap16(*sample);
    else if (sample_bytes == 4)
        for (uint32_t *sample = samples; count--; sample++)
            *sample = __builtin_bswap32(*sample);
    else if (sample_bytes == 8)
        for (uint64_t *sample = samples; count--; sample++)
            *sample = __builtin_bswap64(*sample);
}

void grid_unpack_bits(const uint8_t *packed, int bits, size_t count, void *samples) {
    while (count--) {
        const size_t end = (count + 1) * bits;
        uint32_t window = 0;
        for (size_t byte = count * bits / 8; byte * 8 < end; byte++)
            window = window << 8 | packed[byte];
        const uint32_t sample = window >> (8 - end % 8) % 8 & ((1U << bits) - 1);
        if (bits > 8)
            ((uint16_t *)samples)[count] = (uint16_t)sample;
        else
            ((uint8_t *)samples)[count] = (uint8_t)sample;
    }
}
