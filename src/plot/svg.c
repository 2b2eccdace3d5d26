#include "plot/svg.h"

#include <string.h>

const char *const svg_colours[SVG_COLOURS] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                              "#e69f00", "#56b4e9", "#000000", "#f0e442"};

void svg_begin(FILE *svg, int width, int height) {
    fprintf(svg,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
            "font-family='sans-serif' font-size='13'>\n"
            "<rect width='%d' height='%d' fill='white'/>\n",
            width, height, width, height);
}

/* The bytes of a character that XML forbids: a control, U+FFFE or U+FFFF. Otherwise 0. */
static int forbidden_bytes(const char *text) {
    if (strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0)
        return 3;
    return (unsigned char)*text < ' ';
}

void svg_escape(FILE *svg, const char *text) {
    while (*text) {
        const int forbidden = forbidden_bytes(text);
        if (*text == '<' || *text == '>' || *text == '&')
            fprintf(svg, "&#%d;", *text);
        else
            fputc(forbidden ? ' ' : *text, svg);
        text += forbidden ? forbidden : 1;
    }
}

void svg_text(FILE *svg, int x, int y, const char *attributes, const char *text) {
    fprintf(svg, "<text x='%d' y='%d' %s>", x, y, attributes);
    svg_escape(svg, text);
    fputs("</text>\n", svg);
}
