/* From pixels in memory to a model's input. It needs no picture library, so a board can go from its
 * camera to a label with libtercet alone; io.h does the same for files, with the same result. */
#ifndef TERCET_PIXELS_H
#define TERCET_PIXELS_H

#include <stddef.h>

#include "tercet/status.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    TC_MAX_SIDE = 1 << 20 /* pixels */
};

/* The values that become 0 and 1. */
typedef struct tc_window {
    double black, white;
} tc_window;

typedef struct tc_fit {
    int width, height;
    int channels;        /* 1 or 3. Grey is repeated; RGB becomes 0.299 R + 0.587 G + 0.114 B */
    tc_window ct_window; /* for Hounsfield units; all zero means -1000 to 1000 */
} tc_fit;

typedef enum tc_sample {
    TC_SAMPLE_UINT8,  /* the usual window is 0 to 255 */
    TC_SAMPLE_UINT16, /* 0 to 65535 */
    TC_SAMPLE_INT16,  /* the fit's ct_window */
    TC_SAMPLE_FLOAT   /* 0 to 1 */
} tc_sample;

/* Upright rows, with a pixel's channels side by side. */
typedef struct tc_pixels {
    const void *samples;
    tc_sample type;
    int width, height, channels; /* 1 or 3 channels */
    size_t row_bytes;            /* 0 if there is nothing between rows */
    tc_window window;            /* all zero for the type's usual one */
    void *
        workspace; /* NULL, or tc_pixels_workspace() bytes from malloc: then nothing is allocated */
} tc_pixels;

/* The bytes that fitting a picture of this width and these channels works in. */
size_t tc_pixels_workspace(const tc_pixels *pixels, const tc_fit *fit);

/* Writes height * width * channels values from 0 to 1: the picture, clipped to its window (NaN is
 * black) and stretched to the size by area averaging. The sums are exact for whole-number values,
 * so the same pixels give the same bits on every machine. */
tc_status tc_pixels_fit(const tc_pixels *pixels, const tc_fit *fit, float *values);

#ifdef __cplusplus
}
#endif
#endif
