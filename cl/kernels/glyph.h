/* SOMGPU's input: a picture is made binary, cropped to its ink, padded to a square and reduced to
 * side x side box sums, each given as the share of its box that is ink.
 *
 * The threshold lies halfway between the darkest and the brightest pixel, and paper is the side of
 * it that most of the top and bottom rows are on. A box is two cells wide, so neighbours overlap,
 * and counts the part of a pixel that it covers. A gang takes a picture. */
#ifndef TERCET_KERNELS_GLYPH_H
#define TERCET_KERNELS_GLYPH_H

#include "dialect/signature.h"

typedef struct {
    int pictures, side;
} glyph_args;

typedef NoVariant glyph_variant;

/* `frames` has three ints a picture: its first pixel, width and height. */
#define glyph_BUFFERS(READS, WRITES) READS(float, pixels) READS(int, frames) WRITES(float, vectors)
#define glyph_VARIANTS(VARIANT) VARIANT(plain, ON_ANY, 4, 0)
KERNEL_SIGNATURE(glyph)

#endif
