#include "kernels/parts/rounding.h"

#include "kernels/parts/distances.cl"
#include "kernels/parts/ranking.cl"

/* |x - centre|^2 of a staged vector, of which `count` lanes exist; 0 in the others. */
FUNCTION vf squares_about(GLOBAL const float *centre, LOCAL const float *staged, int columns,
                          int count) {
    const int start[TILE_MOST_ROWS] = {0};
    Tile sums;
    tile_clear(sums, 1, 1);
    add_terms(sums, staged, columns, 1, centre, start, 1, false, false);
    return vf_select(vi_less(vi_lane(), vi_splat(count)), sums[0][0], vf_zero());
}

FUNCTION float largest_lane(vf x, LOCAL float *exchange) {
    return -vf_least(vf_sub(vf_zero(), x), exchange);
}

/* Two columns of scale (x - centre), rounded, as the halves of a word. */
FUNCTION vi rounded_pair(GLOBAL const float *centre, LOCAL const float *staged, int pair,
                         float scale) {
    vi halves[2];
    UNROLLED (i, 2) {
        const int column = 2 * pair + i;
        const vf offsets = vf_sub(vf_load_local(staged + column * LANES), vf_splat(centre[column]));
        halves[i] = vi_round(vf_mul(offsets, vf_splat(scale)));
    }
    return vi_xor(vi_and(halves[0], vi_splat(0xffff)), vi_shift_left(halves[1], 16));
}
