#include "kernels/nearest.h"
#include "kernels/parts/ranking.cl"
#include "kernels/parts/staging.cl"
#include "kernels/parts/tile_product.cl"

/* Lays `count` columns of the rows from `top` in scratch, one after another. */
FUNCTION void stage_rows(nearest_args args, GLOBAL const float *data, int top, int count,
                         LOCAL float *scratch, const nearest_variant variant) {
    const Staging staging = {ceiling(count, 4) * 4, variant.vectors, variant.vectors * LANES,
                             variant.vectors, 0};
    stage_block(scratch, staging, block_at(data, args.data_pitch, true, 0, top, count, args.rows),
                GANG, GANGS);
}

/* Adds the terms of the staged columns. `nodes` holds where each of the tile's nodes starts. */
FUNCTION void add_terms(Tile sums, LOCAL const float *staged, int count,
                        GLOBAL const float *codebook, const int nodes[TILE_MOST_ROWS],
                        const nearest_variant variant, const bool is_dot) {
    UNROLL_TWICE for (ptrdiff_t column = 0; column < count; column++) {
        vf cells[TILE_MOST_VECTORS];
        UNROLLED (v, variant.vectors)
            cells[v] = vf_load_local(staged + (column * variant.vectors + v) * LANES);
        UNROLLED (n, variant.nodes) {
            const vf weight = vf_splat((codebook + nodes[n])[column]);
            UNROLLED (v, variant.vectors) {
                vf term = is_dot ? cells[v] : vf_sub(cells[v], weight);
                if (variant.is_thorough)
                    term = vf_select(vf_equal(cells[v], cells[v]), term, vf_zero());
                sums[n][v] = vf_madd(term, is_dot ? weight : term, sums[n][v]);
            }
        }
    }
}

/* Takes the rows from `top` past this gang's share of the nodes from `first` to `end`. */
FUNCTION void search(Ranking rankings[TILE_MOST_VECTORS], nearest_args args,
                     GLOBAL const float *data, GLOBAL const float *codebook, int top, int first,
                     int end, LOCAL float *scratch, const nearest_variant variant,
                     const bool is_dot) {
    const bool restages = args.staged_columns < args.columns;
    const int rounds = ceiling(end - first, GANGS * variant.nodes);
    for (int turn = 0; turn < rounds; turn++) {
        const int node = first + (GANG * rounds + turn) * variant.nodes;
        int nodes[TILE_MOST_ROWS];
        Tile sums;
        tile_clear(sums, variant.nodes, variant.vectors);
        UNROLLED (n, variant.nodes)
            nodes[n] = least(node + n, end - 1) * args.columns;
        for (int left = 0; left < args.columns; left += args.staged_columns) {
            const int count = least(args.staged_columns, args.columns - left);
            if (restages) {
                group_barrier();
                stage_rows(args, data + left, top, count, scratch, variant);
                group_barrier();
            }
            add_terms(sums, scratch, count, codebook + left, nodes, variant, is_dot);
        }
        /* The last node, offered again, cannot beat itself; but it could come second. */
        UNROLLED (n, variant.nodes)
            if (!variant.is_thorough || node + n < end)
                UNROLLED (v, variant.vectors)
                    rankings[v] = ranking_offer(rankings[v],
                                                is_dot ? vf_sub(vf_zero(), sums[n][v]) : sums[n][v],
                                                vi_splat(node + n), variant.is_thorough);
    }
}

KERNEL(nearest) {
    const int tiles = ceiling(args.rows, variant.vectors * LANES);
    const int top = group % tiles * variant.vectors * LANES;
    const int map = group / tiles % args.maps;
    const int part = group / tiles / args.maps;
    const int first = part * args.part_nodes;
    const int end = least(first + args.part_nodes, args.nodes);
    data += map * args.data_step;
    codebook += map * args.nodes * args.columns;

    if (args.staged_columns >= args.columns)
        stage_rows(args, data, top, args.columns, scratch, variant);
    group_barrier();
    Ranking rankings[TILE_MOST_VECTORS];
    UNROLLED (v, variant.vectors)
        rankings[v] = ranking_start();
    if (args.is_dot)
        search(rankings, args, data, codebook, top, first, end, scratch, variant, true);
    else
        search(rankings, args, data, codebook, top, first, end, scratch, variant, false);
    group_barrier();

    UNROLLED (v, variant.vectors)
        ranking_leave(rankings[v], scratch, v, variant.vectors, variant.is_thorough);
    group_barrier();
    DEALT (v, least(variant.vectors, ceiling(args.rows - top, LANES))) {
        const int row = top + v * LANES;
        ranking_store(ranking_join(scratch, v, variant.vectors, variant.is_thorough), args.wanted,
                      args.sign, (part * args.maps + map) * args.rows + row, args.rows - row,
                      winners, scores, runners_up, second_scores);
    }
}
