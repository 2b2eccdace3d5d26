#include "kernels/nearest.h"
#include "kernels/parts/distances.cl"
#include "kernels/parts/ranking.cl"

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
                stage_rows(scratch, data + left, args.data_pitch, top, args.rows, count,
                           variant.vectors);
                group_barrier();
            }
            add_terms(sums, scratch, count, variant.vectors, codebook + left, nodes, variant.nodes,
                      is_dot, variant.is_thorough);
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
        stage_rows(scratch, data, args.data_pitch, top, args.rows, args.columns, variant.vectors);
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
