/* A chart of lines, as SVG. */
#ifndef TERCET_PLOT_CHART_H
#define TERCET_PLOT_CHART_H

#include <stddef.h>

#include "core/status.h"
#include "plot/svg.h"

enum {
    CHART_MOST_LINES = SVG_COLOURS
};

typedef struct ChartPoint {
    double x, y;
} ChartPoint;

/* Points that are not finite are left out. */
typedef struct ChartLine {
    const char *name;
    const ChartPoint *points;
    size_t count;
    ChartPoint dot;
} ChartLine;

/* Both axes run from 0 to a round number that takes in every point. Text is UTF-8. */
typedef struct Chart {
    const char *title, *x_name, *y_name;
    double least_x_step; /* between ticks */
    ChartLine lines[CHART_MOST_LINES];
    int line_count;
} Chart;

tc_status chart_save(const Chart *chart, const char *path);

#endif
