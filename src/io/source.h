/* One open file, whose stored samples can be had upright and in any order, whatever its decoder. */
#ifndef TERCET_IO_SOURCE_H
#define TERCET_IO_SOURCE_H

#include "io/codec.h"

typedef struct Source {
    char *path;
    int64_t file_size;
    tc_format format;
    const Codec *codec;
    void *decoder; /* NULL after a failure, until the next read starts afresh */
    Raster raster;
    int width, height; /* upright */
    size_t row_bytes;
    int next_row; /* of a decoder that only goes forward */
    int band_rows;
    uint8_t *band;
    uint8_t *frame; /* as stored, if it had to be decoded whole */
    int held_frame; /* or -1 */
} Source;

tc_status source_open(const char *path, Source **source);
void source_close(Source *source);

/* Points `samples` at up to band_rows rows, valid until the next call. */
tc_status source_rows(Source *source, int frame, int first_row, int rows, const uint8_t **samples);

/* A hint that the frame will be read twice. */
tc_status source_keep(Source *source, int frame);

/* A failure takes the decoder, and with it what the raster points to. This brings them back. */
tc_status source_revive(Source *source);

#endif
