#include "kernels/ring.h"

#define VECTORS 8

/* Updates `count` of a node's weights, or VECTORS vectors of them, and adds up their squares. */
FUNCTION vf learn(ring_args args, GLOBAL const float *data, GLOBAL const int *winners, int node,
                  float rate, int reach, GLOBAL float *weights, const int count, vf squares) {
    vf held[VECTORS];
    UNROLLED (v, VECTORS)
        held[v] = vf_load_first(weights + v * LANES, count - v * LANES);
    for (int row = 0; row < args.rows; row++, data += args.data_pitch) {
        const int apart = most(winners[row] - node, node - winners[row]);
        if (least(apart, args.nodes - apart) > reach)
            continue;
        UNROLLED (v, VECTORS) {
            const vf cells = vf_load_first(data + v * LANES, count - v * LANES);
            held[v] = vf_madd(vf_splat(rate), vf_sub(cells, held[v]), held[v]);
        }
    }
    UNROLLED (v, VECTORS) {
        vf_store_first(weights + v * LANES, held[v], count - v * LANES);
        squares = vf_madd(held[v], held[v], squares);
    }
    return squares;
}

KERNEL(ring) {
    const int reach = (int)pace[1];
    for (int first = group * GANGS; first < args.nodes; first += groups * GANGS) {
        const int node = first + GANG;
        const int columns = node < args.nodes ? args.columns : 0; /* every gang joins in the sum */
        GLOBAL float *weights = codebook + least(node, args.nodes - 1) * args.columns;
        vf squares = vf_zero();
        int left = 0;
        for (; left + VECTORS * LANES <= columns; left += VECTORS * LANES)
            squares = learn(args, data + left, winners, node, pace[0], reach, weights + left,
                            VECTORS * LANES, squares);
        if (left < columns)
            squares = learn(args, data + left, winners, node, pace[0], reach, weights + left,
                            columns - left, squares);

        const vf length = vf_sqrt(vf_splat(vf_sum(squares, scratch)));
        const vf factor = vf_div(vf_splat(1.F), vf_max(length, vf_splat(1e-18F)));
        for (left = 0; left < columns; left += LANES)
            vf_store_first(weights + left,
                           vf_mul(vf_load_first(weights + left, columns - left), factor),
                           columns - left);
    }
}
