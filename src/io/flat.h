/* An array that lies sample after sample in a file, which may be gzipped. */
#ifndef TERCET_IO_FLAT_H
#define TERCET_IO_FLAT_H

#include <zlib.h>

#include "io/codec.h"
#include "io/grid.h"

/* Volumes of `depth` frames follow one another. The grid is that of the first volume's first frame,
 * counted from the volume's start. */
typedef struct FlatLayout {
    Grid grid;
    int height, depth;
    int64_t frame_step;
} FlatLayout;

typedef struct Flat {
    gzFile file;
    FlatLayout layout;
    int64_t start, end; /* of the array in the file */
    bool is_swapped;
    uint8_t *held;
    int64_t held_start, held_size, capacity;
} Flat;

enum {
    IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
};

/* Upright rows, frame after frame, for a raster whose size has been checked. */
FlatLayout flat_plain_layout(const Raster *raster);

int64_t flat_frame_bytes(const FlatLayout *layout);

/* The grid of a frame, counted from the start of its volume. */
Grid flat_frame_grid(const FlatLayout *layout, int frame);

/* The header can then be read from flat->file. */
tc_status flat_open(Flat *flat, const char *path);
void flat_close(Flat *flat);

/* Reads the next `size` bytes, or fails. */
tc_status flat_take(Flat *flat, void *bytes, size_t size);

/* Says where the array is, and checks that the file is large enough for `frames`. */
tc_status flat_place(Flat *flat, FlatLayout layout, int64_t frames, int64_t start,
                     bool is_big_endian, int64_t file_size);
tc_status flat_read(Flat *flat, int frame, int first_row, int rows, void *samples);

#endif
