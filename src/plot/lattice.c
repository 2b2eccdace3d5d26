/* A map's nodes as coloured cells, with a colour scale or a legend, as SVG. */
#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "io/draft.h"
#include "plot/svg.h"
#include "tercet/plot.h"

enum {
    SIDE = 480,
    MARGIN = 20,
    TOP = 44,
    KEY_WIDTH = 200,
    SCALE_HEIGHT = 240,
    SCALE_STEPS = 48,
    LINE_HEIGHT = 18,
    MOST_CLASSES_LISTED = 64
};

typedef struct Plot {
    const tc_som_info *som;
    const char *title;
    const float *values; /* NULL to draw the classes */
    double low, high;
} Plot;

/* Dark violet through teal to yellow: brightness rises all the way, so it also reads in grey. */
static void print_ramp_colour(FILE *svg, double share) {
    static const double STOPS[][3] = {
        {68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}};
    const double place = fmin(fmax(share, 0), 1) * 4;
    const int below = (int)fmin(place, 3);
    fputc('#', svg);
    for (int i = 0; i < 3; i++)
        fprintf(svg, "%02x",
                (unsigned)lround(STOPS[below][i] +
                                 (place - below) * (STOPS[below + 1][i] - STOPS[below][i])));
}

/* Beyond the set colours, hues a golden angle apart. */
static void print_class_colour(FILE *svg, int index, int count) {
    if (count <= SVG_COLOURS)
        fputs(svg_colours[index], svg);
    else
        fprintf(svg, "hsl(%d,65%%,%d%%)", index * 137 % 360, 38 + 16 * (index % 3));
}

/* A line of nodes is folded, as text is. */
static tc_lattice drawn_lattice(const tc_som_info *som) {
    const tc_lattice lattice = som->design.lattice;
    if (lattice.height > 1 || lattice.width <= 64)
        return lattice;
    const int width = (int)ceil(sqrt(lattice.width));
    return (tc_lattice){.width = width, .height = (lattice.width + width - 1) / width};
}

static void print_cells(FILE *svg, const Plot *plot) {
    const tc_lattice lattice = drawn_lattice(plot->som);
    const bool is_hexagonal = lattice.is_hexagonal;
    const double gap = is_hexagonal ? sqrt(0.75) : 1;
    const double cell =
        SIDE / fmax(lattice.width + 0.5 * is_hexagonal, gap * (lattice.height + is_hexagonal / 3.));
    const char *outline =
        is_hexagonal ? "m0 .289l.5-.289l.5 .289v.577l-.5 .289l-.5-.289z" : "h1v1h-1z";
    fprintf(svg, "<g transform='translate(%d %d) scale(%g)' shape-rendering='crispEdges'>\n",
            MARGIN, TOP, cell);
    for (int node = 0; node < plot->som->nodes; node++) {
        const int y = node / lattice.width;
        fprintf(svg, "<path d='M%.1f %.3f%s' fill='",
                node % lattice.width + 0.5 * (is_hexagonal && y % 2), gap * y, outline);
        const tc_labels *labels = &plot->som->labels;
        if (plot->values) {
            print_ramp_colour(svg, plot->high > plot->low
                                       ? (plot->values[node] - plot->low) / (plot->high - plot->low)
                                       : 0);
            fprintf(svg, "'><title>node %d: %g", node, plot->values[node]);
        } else {
            print_class_colour(svg, labels->classes[node], labels->class_count);
            fprintf(svg, "'><title>node %d: ", node);
            svg_escape(svg, labels->names[labels->classes[node]]);
        }
        fputs("</title></path>\n", svg);
    }
    fputs("</g>\n", svg);
}

static void print_scale(FILE *svg, const Plot *plot, int left) {
    const int step = SCALE_HEIGHT / SCALE_STEPS;
    for (int i = 0; i < SCALE_STEPS; i++) {
        fprintf(svg, "<rect x='%d' y='%d' width='18' height='%d' fill='", left, TOP + i * step,
                step);
        print_ramp_colour(svg, 1 - (i + 0.5) / SCALE_STEPS);
        fputs("'/>\n", svg);
    }
    /* Enough digits to tell the ticks apart, however far from 0 they are. */
    const double finest = fmax(fabs(plot->low), fabs(plot->high)) / (plot->high - plot->low);
    const int digits = plot->high > plot->low ? 3 + (int)fmin(fmax(log10(finest), 0), 6) : 6;
    for (int tick = 0; tick <= 4; tick++) {
        char number[32];
        snprintf(number, sizeof number, "%.*g", digits + 1,
                 plot->high - (plot->high - plot->low) * tick / 4);
        svg_text(svg, left + 26, TOP + SCALE_HEIGHT * tick / 4 + 4, "", number);
    }
}

static void print_plot(FILE *svg, const void *subject) {
    const Plot *plot = subject;
    const tc_labels *labels = &plot->som->labels;
    const int listed = plot->values ? 0 : (int)fmin(labels->class_count, MOST_CLASSES_LISTED);
    const int left = SIDE + 2 * MARGIN;
    svg_begin(svg, left + KEY_WIDTH, TOP + (int)fmax(SIDE, listed * LINE_HEIGHT) + MARGIN);
    svg_text(svg, MARGIN, TOP - 16, "font-size='16' font-weight='bold'", plot->title);
    print_cells(svg, plot);
    if (plot->values)
        print_scale(svg, plot, left);
    for (int i = 0; i < listed; i++) {
        fprintf(svg, "<rect x='%d' y='%d' width='14' height='14' fill='", left,
                TOP + i * LINE_HEIGHT);
        print_class_colour(svg, i, labels->class_count);
        fputs("'/>\n", svg);
        svg_text(svg, left + 22, TOP + i * LINE_HEIGHT + 12, "", labels->names[i]);
    }
    fputs("</svg>\n", svg);
}

tc_status tc_plot_nodes(const tc_som *som, const float *values, const char *title,
                        const char *path) {
    REQUIRE(som && title && path, "tc_plot_nodes needs a map, a title and a path");
    Plot plot = {tc_som_describe(som), title, values, INFINITY, -INFINITY};
    REQUIRE(values || plot.som->labels.class_count > 0, "the map has no classes to draw");
    for (int node = 0; values && node < plot.som->nodes; node++) {
        REQUIRE(isfinite(values[node]), "the value of node %d is not finite", node);
        plot.low = fmin(plot.low, values[node]);
        plot.high = fmax(plot.high, values[node]);
    }
    return draft_save(path, print_plot, &plot);
}
