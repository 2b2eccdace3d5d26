/* Where a map's nodes lie, and how much a winner moves the nodes around it.
 *
 * Node n is at x = n % width, y = n / width. On a hexagonal lattice odd rows lie half a cell to the
 * right, and rows are sqrt(3) / 2 apart. With u = 2 d^2 / radius^2, a node at distance d has weight
 * exp(-u) (Gaussian), 1 (bubble) or (1 - u) exp(-u) (Mexican hat), and 0 beyond the radius. */
#ifndef TERCET_KERNELS_PARTS_LATTICE_H
#define TERCET_KERNELS_PARTS_LATTICE_H

#define NEIGHBOURHOOD_GAUSSIAN 0
#define NEIGHBOURHOOD_BUBBLE 1
#define NEIGHBOURHOOD_MEXICAN_HAT 2

typedef struct {
    int width, height;
    float odd_row_shift, squared_row_gap;
    float x_period, y_period; /* far beyond the edge, unless the map is a torus */
    int neighbourhood;
} Lattice;

#endif
