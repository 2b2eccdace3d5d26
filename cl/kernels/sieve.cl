#include "kernels/sieve.h"

#include "dialect/narrow.h"
#include "kernels/parts/rounding.cl"

#define EXACT_NODES 8 /* at once, to hide the latency of a multiply-add */
#define LEAST_RATIO 1e-7F

/* A tile of rows in scratch. */
typedef struct {
    LOCAL float *cells;  /* [vector][column][lane] */
    int cells_step;      /* from vector to vector */
    LOCAL float *pairs;  /* [pair of columns][vector][lane] */
    LOCAL float *biases; /* of the nodes, as integers, at the scale of these rows */
    LOCAL int *doubts;
    LOCAL float *tops; /* [block][vector][lane] */
} Rows;

FUNCTION Rows rows_in(LOCAL float *scratch, sieve_args args, const sieve_variant variant) {
    Rows rows;
    rows.cells = scratch;
    rows.cells_step = ceiling(args.columns, 4) * 4 * LANES;
    rows.pairs = rows.cells + variant.vectors * rows.cells_step;
    rows.biases = rows.pairs + variant.vectors * rows.cells_step / 2;
    rows.doubts = (LOCAL int *)rows.biases + ceiling(args.nodes, LANES) * LANES;
    rows.tops = rows.biases + 2 * ceiling(args.nodes, LANES) * LANES;
    return rows;
}

/* How far below the top merit that of the direct search's winner can lie. `length` is the scaled
 * row's, and `ratio` its scale over the nodes'. Rounding moves a vector by sqrt(columns) / 2, which
 * gives the first term; floats, here and in the direct search, give the others. */
FUNCTION vf error_bound(vf length, float ratio, int columns) {
    const vf rounding = vf_mul(vf_add(length, vf_splat(ROUNDED_LENGTH)),
                               vf_splat(1.03F * square_root((float)columns)));
    const vf distance = vf_add(length, vf_splat(ratio * ROUNDED_LENGTH));
    const vf relative = vf_splat(1.3e-7F * (float)(columns + 6) / ratio);
    return vf_add(vf_madd(vf_mul(distance, distance), relative, rounding), vf_splat(1024.F));
}

/* Stages and rounds the rows from `top`, at the nodes' scale or less, and gives the ratio. A row
 * that cannot be made to fit has no bound. */
FUNCTION float round_rows(Rows rows, vf bounds[TILE_MOST_VECTORS], sieve_args args,
                          GLOBAL const float *data, int top, GLOBAL const float *centre,
                          float scale, const sieve_variant variant) {
    vf lengths[TILE_MOST_VECTORS];
    vf longest = vf_zero();
    UNROLLED (v, variant.vectors) {
        LOCAL float *cells = rows.cells + v * rows.cells_step;
        const int first = least(top + v * LANES, args.rows - 1);
        stage_rows(cells, data, args.data_pitch, first, args.rows, args.columns, 1);
        lengths[v] = vf_mul(vf_sqrt(squares_about(centre, cells, args.columns, args.rows - first)),
                            vf_splat(scale));
        longest = vf_max(lengths[v], longest);
    }
    const float fitting = 0.999F * ROUNDED_LENGTH / largest_lane(longest, rows.tops);
    const float ratio = fitting >= 1 ? 1 : fitting > LEAST_RATIO ? fitting : LEAST_RATIO;
    UNROLLED (v, variant.vectors) {
        for (int pair = 0; pair < ceiling(args.columns, 2); pair++)
            vf_store_local(rows.pairs + (pair * variant.vectors + v) * LANES,
                           vf_from_bits(rounded_pair(centre, rows.cells + v * rows.cells_step, pair,
                                                     ratio * scale)));
        const vf length = vf_mul(lengths[v], vf_splat(ratio));
        const vm fits = vf_less(length, vf_splat(scale > 0 ? ROUNDED_LENGTH : 0));
        bounds[v] = vf_select(fits, error_bound(length, ratio, args.columns), vf_infinity());
    }
    return ratio;
}

/* To the nearest 256, since vi_round takes only 22 bits. */
FUNCTION void round_biases(LOCAL float *rounded, GLOBAL const float *biases, int nodes,
                           float ratio) {
    for (int first = 0; first < nodes; first += LANES) {
        const vi coarse = vi_round(vf_mul(vf_load(biases + first), vf_splat(ratio / 256)));
        vf_store_local(rounded + first, vf_from_bits(vi_shift_left(coarse, 8)));
    }
}

/* The first pass, over all whole blocks. */
FUNCTION void find_tops(vf best[TILE_MOST_VECTORS], Rows rows, sieve_args args,
                        GLOBAL const int *pairs, const sieve_variant variant) {
    const ptrdiff_t count = ceiling(args.columns, 2);
    UNROLLED (v, variant.vectors)
        best[v] = vf_sub(vf_zero(), vf_infinity());
    for (size_t first = 0; first + variant.nodes <= (size_t)args.nodes; first += variant.nodes) {
        GLOBAL const int *block = pairs + first / LANES * LANES * count + first % LANES;
        vi merits[TILE_MOST_ROWS][TILE_MOST_VECTORS];
        UNROLLED (n, variant.nodes)
            UNROLLED (v, variant.vectors)
                merits[n][v] = vi_from_bits(vf_splat(rows.biases[first + n]));
        for (ptrdiff_t pair = 0; pair < count; pair++) {
            vi cells[TILE_MOST_VECTORS];
            UNROLLED (v, variant.vectors)
                cells[v] =
                    vi_from_bits(vf_load_local(rows.pairs + (pair * variant.vectors + v) * LANES));
            UNROLLED (n, variant.nodes) {
                const vi weights = vi_splat(block[(n / LANES * count + pair) * LANES + n % LANES]);
                UNROLLED (v, variant.vectors)
                    merits[n][v] = vi_dot_pairs(merits[n][v], cells[v], weights);
            }
        }
        UNROLLED (v, variant.vectors) {
            vi top = merits[0][v];
            UNROLLED (n, variant.nodes - 1)
                top = vi_max(top, merits[n + 1][v]);
            vf_store_local(rows.tops + (first / variant.nodes * variant.vectors + v) * LANES,
                           vf_from_int(top));
            best[v] = vf_max(vf_from_int(top), best[v]);
        }
    }
}

/* The runner-up has at least the top of the second-best block. */
FUNCTION vf second_top(Rows rows, int v, int nodes, const sieve_variant variant) {
    Ranking ranking = ranking_start();
    for (int block = 0; block < nodes / variant.nodes; block++) {
        const vf top = vf_load_local(rows.tops + (block * variant.vectors + v) * LANES);
        ranking = ranking_offer(ranking, vf_sub(vf_zero(), top), vi_splat(0), true);
    }
    return vf_sub(vf_zero(), ranking.second);
}

/* Lists the first nodes of the blocks that some lane cannot rule out, and gives their number. A
 * last block that is not whole is always listed. There is no branch, which could not be predicted.
 */
FUNCTION int list_doubts(Rows rows, int v, vf limit, int nodes, const sieve_variant variant) {
    LOCAL const float *tops = rows.tops + v * LANES;
    ptrdiff_t count = 0;
    int first = 0;
    UNROLL_DEPTH for (; first + variant.nodes <= nodes; first += variant.nodes) {
        rows.doubts[count] = first;
        count += !vm_all(vf_less(vf_load_local(tops), limit), rows.pairs);
        tops += variant.vectors * LANES;
    }
    rows.doubts[count] = first;
    count += first < nodes;
    rows.doubts[count] = nodes;
    return (int)count;
}

/* The exact search of a vector of rows. The last node stands in for those past it. It has been
 * offered or ruled out by then, so it cannot win; but it could come second. */
FUNCTION Ranking settle(Rows rows, int v, vf limit, sieve_args args, GLOBAL const float *codebook,
                        const sieve_variant variant, const bool keeps_second) {
    const int count = list_doubts(rows, v, limit, args.nodes, variant);
    Ranking ranking = ranking_start();
    for (int i = 0; i < count; i += EXACT_NODES / variant.nodes) {
        int nodes[EXACT_NODES];
        int starts[TILE_MOST_ROWS];
        UNROLLED (n, EXACT_NODES) {
            nodes[n] = rows.doubts[i + n / variant.nodes] + n % variant.nodes;
            starts[n] = least(nodes[n], args.nodes - 1) * args.columns;
        }
        Tile sums;
        tile_clear(sums, EXACT_NODES, 1);
        add_terms(sums, rows.cells + v * rows.cells_step, args.columns, 1, codebook, starts,
                  EXACT_NODES, false, false);
        UNROLLED (n, EXACT_NODES)
            if (!keeps_second || nodes[n] < args.nodes)
                ranking = ranking_offer(ranking, sums[n][0], vi_splat(nodes[n]), keeps_second);
    }
    return ranking;
}

KERNEL(sieve) {
    const int height = variant.vectors * LANES;
    const Rows rows = rows_in(scratch, args, variant);
    GLOBAL const float *biases = frame + ceiling(args.columns, LANES) * LANES;
    const float scale = biases[ceiling(args.nodes, LANES) * LANES];
    SPREAD (tile, ceiling(args.rows, height)) {
        const int top = tile * height;
        vf bounds[TILE_MOST_VECTORS];
        vf best[TILE_MOST_VECTORS];
        const float ratio = round_rows(rows, bounds, args, data, top, frame, scale, variant);
        round_biases(rows.biases, biases, args.nodes, ratio);
        find_tops(best, rows, args, pairs, variant);
        for (int v = 0, row = top; v < variant.vectors && row < args.rows; v++, row += LANES) {
            Ranking ranking;
            if (args.wanted & WANTS_SECOND) {
                const vf limit = vf_sub(second_top(rows, v, args.nodes, variant), bounds[v]);
                ranking = settle(rows, v, limit, args, codebook, variant, true);
            } else {
                const vf limit = vf_sub(best[v], bounds[v]);
                ranking = settle(rows, v, limit, args, codebook, variant, false);
            }
            ranking_store(ranking, args.wanted, 1.F, row, args.rows - row, winners, scores,
                          runners_up, second_scores);
        }
    }
}
