#include "plot/chart.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#include "io/draft.h"
#include "plot/svg.h"

/* The plot is a square, with the legend on its right. */
enum {
    SIDE = 400,
    LEFT = 70,
    TOP = 44,
    BOTTOM = TOP + SIDE,
    LEGEND = LEFT + SIDE + 20,
    WIDTH = LEGEND + 250,
    HEIGHT = BOTTOM + 56,
    MOST_STEPS = 8
};

typedef struct Axis {
    double step;
    int steps;
} Axis;

static Axis axis_for(double greatest, double least_step) {
    static const double multiples[] = {1, 2, 5, 10};
    greatest = greatest > 0 ? greatest : 1;
    const double rough = fmax(greatest / MOST_STEPS, least_step);
    const double unit = pow(10, floor(log10(rough)));
    int i = 0;
    while (i < 3 && unit * multiples[i] < rough)
        i++;
    const double step = unit * multiples[i];
    return (Axis){step, (int)ceil(greatest / step - 1e-9)};
}

static bool is_drawn(ChartPoint point) {
    return isfinite(point.x) && isfinite(point.y);
}

static ChartPoint place(ChartPoint point, Axis x, Axis y) {
    return (ChartPoint){LEFT + SIDE * point.x / (x.step * x.steps),
                        BOTTOM - SIDE * point.y / (y.step * y.steps)};
}

static void write_axes(FILE *svg, const Chart *chart, Axis x, Axis y) {
    char number[32];
    for (int i = 0; i <= x.steps; i++) {
        const int at = LEFT + SIDE * i / x.steps;
        fprintf(svg, "<path d='M%d %dv%d' stroke='%s'/>\n", at, TOP, SIDE, i ? "#ddd" : "#444");
        snprintf(number, sizeof number, "%g", i * x.step);
        svg_text(svg, at, BOTTOM + 18, "text-anchor='middle'", number);
    }
    for (int i = 0; i <= y.steps; i++) {
        const int at = BOTTOM - SIDE * i / y.steps;
        fprintf(svg, "<path d='M%d %dh%d' stroke='%s'/>\n", LEFT, at, SIDE, i ? "#ddd" : "#444");
        snprintf(number, sizeof number, "%g", i * y.step);
        svg_text(svg, LEFT - 8, at + 4, "text-anchor='end'", number);
    }
    svg_text(svg, LEFT, TOP - 16, "font-size='16' font-weight='bold'", chart->title);
    svg_text(svg, LEFT + SIDE / 2, BOTTOM + 42, "text-anchor='middle'", chart->x_name);
    svg_text(svg, -(TOP + SIDE / 2), 22, "text-anchor='middle' transform='rotate(-90)'",
             chart->y_name);
}

static void write_line(FILE *svg, const ChartLine *line, int index, Axis x, Axis y) {
    fprintf(svg, "<g stroke='%s' stroke-width='2' fill='none'>\n<polyline points='",
            svg_colours[index]);
    ChartPoint last = {-1, -1};
    for (size_t i = 0; i < line->count; i++) {
        const ChartPoint at = place(line->points[i], x, y);
        /* A million examples need not make a million corners. */
        if (!is_drawn(at) || hypot(at.x - last.x, at.y - last.y) < 0.25)
            continue;
        fprintf(svg, "%.1f,%.1f ", at.x, at.y);
        last = at;
    }
    const int key = TOP + 10 + 22 * index;
    fprintf(svg, "'/>\n<path d='M%d %dh20'/>\n", LEGEND, key);
    const ChartPoint dot = place(line->dot, x, y);
    if (is_drawn(dot))
        fprintf(svg, "<circle cx='%.1f' cy='%.1f' r='4' fill='white'/>\n", dot.x, dot.y);
    fputs("</g>\n", svg);
    svg_text(svg, LEGEND + 28, key + 4, "", line->name);
}

static void write_chart(FILE *svg, const void *subject) {
    const Chart *chart = subject;
    ChartPoint greatest = {0, 0};
    for (const ChartLine *line = chart->lines; line < chart->lines + chart->line_count; line++)
        for (const ChartPoint *point = line->points; point < line->points + line->count; point++)
            if (is_drawn(*point))
                greatest = (ChartPoint){fmax(greatest.x, point->x), fmax(greatest.y, point->y)};
    const Axis x = axis_for(greatest.x, chart->least_x_step);
    const Axis y = axis_for(greatest.y, 0);
    svg_begin(svg, WIDTH, HEIGHT);
    write_axes(svg, chart, x, y);
    for (int i = 0; i < chart->line_count; i++)
        write_line(svg, &chart->lines[i], i, x, y);
    fputs("</svg>\n", svg);
}

tc_status chart_save(const Chart *chart, const char *path) {
    return draft_save(path, write_chart, chart);
}
