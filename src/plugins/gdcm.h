/* GDCM's decoders, for C. */
#ifndef TERCET_PLUGINS_GDCM_H
#define TERCET_PLUGINS_GDCM_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct CompressedFrame {
    const char *syntax, *photometric;
    unsigned short width, height, samples, bits_allocated, bits_stored, is_signed;
    bool is_12_bit_jpeg;
    const char *bytes;
    size_t size;
} CompressedFrame;

/* NULL if GDCM does not know the transfer syntax. */
const char *gdcm_syntax_name(const char *syntax);

/* Writes the frame with a pixel's samples side by side. */
bool gdcm_decode(const CompressedFrame *frame, void *samples);

#ifdef __cplusplus
}
#endif
#endif
