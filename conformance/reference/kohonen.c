#include "reference/kohonen.h"

#include <math.h>
#include <stdlib.h>

#include "reference/nearest.h"

static double influence(ReferenceMap map, int node, int winner, double radius) {
    const tc_lattice lattice = map.lattice;
    const int node_y = node / lattice.width;
    const int winner_y = winner / lattice.width;
    const double shift = lattice.is_hexagonal ? (node_y % 2 - winner_y % 2) / 2. : 0;
    double dx = fabs(node % lattice.width - winner % lattice.width + shift);
    double dy = abs(node_y - winner_y);
    if (lattice.is_toroidal) {
        dx = fmin(dx, lattice.width - dx);
        dy = fmin(dy, lattice.height - dy);
    }
    const double squared = dx * dx + dy * dy * (lattice.is_hexagonal ? 0.75 : 1);
    if (squared > radius * radius)
        return 0;
    if (map.neighbourhood == TC_BUBBLE || squared == 0)
        return 1;
    const double u = squared / (2 * pow(radius / 2, 2));
    return exp(-u) * (map.neighbourhood == TC_MEXICAN_HAT ? 1 - u : 1);
}

void reference_batch_update(Arena *arena, ReferenceMap map, const double *data, size_t rows,
                            const int *winners, double radius) {
    const int nodes = map.lattice.width * map.lattice.height;
    const size_t columns = map.columns;
    double *sums = ARENA_NEW(arena, double, nodes *columns);
    double *counts = ARENA_NEW(arena, double, nodes *columns);
    double *weights = ARENA_NEW(arena, double, nodes);
    reference_totals(data, rows, columns, winners, sums, counts);
    for (int node = 0; node < nodes; node++) {
        for (int winner = 0; winner < nodes; winner++)
            weights[winner] = influence(map, node, winner, radius);
        for (size_t column = 0; column < columns; column++) {
            double sum = 0;
            double count = 0;
            for (int winner = 0; winner < nodes; winner++) {
                sum += weights[winner] * sums[winner * columns + column];
                count += weights[winner] * counts[winner * columns + column];
            }
            if (count > 0)
                map.codebook[node * columns + column] = sum / count;
        }
    }
}

void reference_online_step(ReferenceMap map, const double *row, double rate, double radius,
                           const double *bounds) {
    const int nodes = map.lattice.width * map.lattice.height;
    const int winner = reference_nearest(row, map.codebook, nodes, map.columns, false, -1);
    for (int node = 0; node < nodes; node++) {
        const double share = rate * influence(map, node, winner, radius);
        for (size_t column = 0; column < map.columns; column++) {
            double *weight = &map.codebook[node * map.columns + column];
            if (!isnan(row[column]))
                *weight += share * (row[column] - *weight);
            if (bounds)
                *weight = fmin(fmax(*weight, bounds[2 * column]), bounds[2 * column + 1]);
        }
    }
}

void reference_ring_update(ReferenceMap map, const double *data, size_t rows, const int *winners,
                           double rate, int reach) {
    const int nodes = map.lattice.width;
    for (int node = 0; node < nodes; node++) {
        double *weights = map.codebook + node * map.columns;
        for (size_t row = 0; row < rows; row++) {
            const int apart = abs(node - winners[row]);
            if (apart <= reach || nodes - apart <= reach)
                for (size_t column = 0; column < map.columns; column++)
                    weights[column] += rate * (data[row * map.columns + column] - weights[column]);
        }
        const double length = sqrt(-reference_score(weights, weights, map.columns, true, NULL));
        for (size_t column = 0; length > 0 && column < map.columns; column++)
            weights[column] /= length;
    }
}

typedef struct Page {
    const double *pixels;
    int width, height;
    double threshold;
    bool is_dark; /* the paper */
} Page;

static bool is_ink(Page page, int x, int y) {
    const double pixel = page.pixels[y * page.width + x];
    return page.is_dark ? pixel > page.threshold : pixel < page.threshold;
}

static Page read_page(const double *pixels, int width, int height) {
    double low = INFINITY;
    double high = -INFINITY;
    for (int i = 0; i < width * height; i++) {
        low = fmin(low, pixels[i]);
        high = fmax(high, pixels[i]);
    }
    Page page = {pixels, width, height, (low + high) / 2, false};
    int dark = 0;
    for (int x = 0; x < width; x++)
        dark += is_ink(page, x, 0) + is_ink(page, x, height - 1);
    page.is_dark = dark > width;
    return page;
}

/* The share of a box, two cells wide about `centre`, that the pixel covers. */
static double covered(int pixel, double centre, double cell) {
    return fmax(fmin(pixel + 1, centre + cell) - fmax(pixel, centre - cell), 0) / (2 * cell);
}

void reference_glyph(const double *pixels, int width, int height, int side, double *vector) {
    const Page page = read_page(pixels, width, height);
    double left = width;
    double top = height;
    double right = 0;
    double bottom = 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            if (is_ink(page, x, y)) {
                left = fmin(left, x);
                top = fmin(top, y);
                right = fmax(right, x + 1);
                bottom = fmax(bottom, y + 1);
            }
    const double cell = fmax(right - left, bottom - top) / side;
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++) {
            const double across = (left + right) / 2 + (column + 0.5 - side / 2.) * cell;
            const double down = (top + bottom) / 2 + (row + 0.5 - side / 2.) * cell;
            double ink = 0;
            for (int y = 0; y < height; y++)
                for (int x = 0; x < width; x++)
                    if (is_ink(page, x, y))
                        ink += covered(x, across, cell) * covered(y, down, cell);
            vector[row * side + column] = ink;
        }
}
