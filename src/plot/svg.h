#ifndef TERCET_PLOT_SVG_H
#define TERCET_PLOT_SVG_H

#include <stdio.h>

enum {
    SVG_COLOURS = 8
};

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
extern const char *const svg_colours[SVG_COLOURS];

/* Opens the svg element, on white. */
void svg_begin(FILE *svg, int width, int height);

/* Writes UTF-8 so that it stays text. */
void svg_escape(FILE *svg, const char *text);
void svg_text(FILE *svg, int x, int y, const char *attributes, const char *text);

#endif
