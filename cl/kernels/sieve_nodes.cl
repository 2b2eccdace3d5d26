#include "kernels/sieve_nodes.h"

#include "kernels/parts/rounding.cl"

#define CENTRE_NODES 32
#define LEAST_SQUARES 1e-15F /* so that what underflows in a distance is far below a rounding */

FUNCTION void find_centre(sieve_nodes_args args, GLOBAL const float *codebook,
                          GLOBAL float *centre) {
    for (int column = 0; column < args.columns; column += LANES) {
        vf mean = vf_zero();
        for (int i = 0; i < CENTRE_NODES; i++) {
            const int node = args.nodes * (2 * i + 1) / (2 * CENTRE_NODES);
            mean = vf_madd(
                vf_load_first(codebook + node * args.columns + column, args.columns - column),
                vf_splat(1.F / CENTRE_NODES), mean);
        }
        vf_store(centre + column, mean);
    }
}

KERNEL(sieve_nodes) {
    find_centre(args, codebook, centre);
    vf farthest = vf_splat(LEAST_SQUARES);
    for (int first = 0; first < args.nodes; first += LANES) {
        stage_rows(scratch, codebook, args.columns, first, args.nodes, args.columns, 1);
        const vf squares = squares_about(centre, scratch, args.columns, args.nodes - first);
        vf_store(biases + first, squares);
        farthest = vf_max(squares, farthest);
    }
    const float factor = ROUNDED_LENGTH / square_root(largest_lane(farthest, scratch));
    store_once(scale, factor);

    const int count = ceiling(args.columns, 2);
    for (int first = 0; first < args.nodes; first += LANES) {
        stage_rows(scratch, codebook, args.columns, first, args.nodes, args.columns, 1);
        for (int pair = 0; pair < count; pair++)
            vi_store_first(pairs + first * count + pair * LANES,
                           rounded_pair(centre, scratch, pair, factor), LANES);
        vf_store(biases + first, vf_mul(vf_load(biases + first), vf_splat(factor * factor / -2)));
    }
}
