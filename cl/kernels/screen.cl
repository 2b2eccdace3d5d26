#include "kernels/screen.h"

#include "kernels/parts/ranking.cl"
#include "kernels/parts/tile_product.cl"

/* A buffer is [column][the rows' vectors, then the block's], and then the biases. */
FUNCTION int pitch_of(const screen_variant variant) {
    return variant.vectors * LANES + SCREEN_TILES * variant.nodes;
}

/* Starts to copy the step from column `left` of the block from node `first`. */
FUNCTION void fetch(screen_args args, GLOBAL const float *rows, GLOBAL const float *nodes,
                    GLOBAL const float *biases, int first, int left, LOCAL float *buffer,
                    const screen_variant variant) {
    const int block_vectors = SCREEN_TILES * variant.nodes / LANES;
    DEALT (column, least(SCREEN_STEP, args.columns - left)) {
        LOCAL float *to = buffer + column * pitch_of(variant);
        UNROLLED (v, variant.vectors)
            vf_copy(to + v * LANES, rows + (v * args.columns + left + column) * LANES);
        UNROLLED (v, block_vectors)
            vf_copy(to + (variant.vectors + v) * LANES,
                    nodes + first * args.columns + (v * args.columns + left + column) * LANES);
        if (left == 0 && column < block_vectors)
            vf_copy(buffer + SCREEN_STEP * pitch_of(variant) + column * LANES,
                    biases + first + column * LANES);
    }
}

FUNCTION void add_products(Tile sums, LOCAL const float *buffer, int tile, int count,
                           const screen_variant variant) {
    LOCAL const float *weights = buffer + variant.vectors * LANES + tile * variant.nodes;
    for (int at = 0; at < count * pitch_of(variant); at += 4 * pitch_of(variant))
        UNROLLED (column, 4) {
            vf cells[TILE_MOST_VECTORS];
            UNROLLED (v, variant.vectors)
                cells[v] = vf_load_local(buffer + at + column * pitch_of(variant) + v * LANES);
            float factors[TILE_MOST_ROWS];
            UNROLLED (bunch, variant.nodes / BUNCH)
                bunch_load_local(factors + bunch * BUNCH,
                                 weights + at + column * pitch_of(variant) + bunch * BUNCH);
            UNROLLED (n, variant.nodes)
                UNROLLED (v, variant.vectors)
                    sums[n][v] = vf_madd(vf_splat(factors[n]), cells[v], sums[n][v]);
        }
}

/* Takes one tile of each block from node `first` to `end`. */
FUNCTION void search(Ranking rankings[TILE_MOST_VECTORS], screen_args args,
                     GLOBAL const float *rows, GLOBAL const float *nodes,
                     GLOBAL const float *biases, int first, int end, int tile, bool is_spare,
                     LOCAL float *scratch, const screen_variant variant) {
    const int block = SCREEN_TILES * variant.nodes;
    const int floats = SCREEN_BUFFER_FLOATS(variant, LANES);
    int now = 0; /* where this step's buffer is */
    fetch(args, rows, nodes, biases, first, 0, scratch, variant);
    for (; first < end; first += block) {
        copies_wait();
        group_barrier();
        Tile sums;
        UNROLLED (n, variant.nodes)
            UNROLLED (v, variant.vectors)
                sums[n][v] = vf_splat(
                    scratch[now + SCREEN_STEP * pitch_of(variant) + tile * variant.nodes + n]);
        for (int left = 0;; left += SCREEN_STEP) {
            const bool is_last = left + SCREEN_STEP >= args.columns;
            if (!is_last || first + block < end)
                fetch(args, rows, nodes, biases, is_last ? first + block : first,
                      is_last ? 0 : left + SCREEN_STEP, scratch + floats - now, variant);
            add_products(sums, scratch + now, tile, least(SCREEN_STEP, args.columns - left),
                         variant);
            now = floats - now;
            if (is_last)
                break;
            copies_wait();
            group_barrier();
        }
        UNROLLED (v, variant.vectors) {
            vf lowest = sums[0][v];
            UNROLLED (n, variant.nodes - 1)
                lowest = vf_min(lowest, sums[n + 1][v]);
            if (!is_spare)
                rankings[v] = ranking_offer(rankings[v], lowest,
                                            vi_splat(first + tile * variant.nodes), true);
        }
    }
    group_barrier();
}

/* Nodes are not offered in order, but a tie is judged afresh anyway. */
KERNEL(screen) {
    const int height = variant.vectors * LANES;
    const int top = group % ceiling(args.rows, height) * height;
    const int part = group / ceiling(args.rows, height);
    Ranking rankings[TILE_MOST_VECTORS];
    UNROLLED (v, variant.vectors)
        rankings[v] = ranking_start();
    for (int done = 0; done < SCREEN_TILES; done += GANGS)
        search(rankings, args, rows + top * args.columns, nodes, biases, part * args.part_nodes,
               least((part + 1) * args.part_nodes, args.nodes),
               least(done + GANG, SCREEN_TILES - 1), done + GANG >= SCREEN_TILES, scratch, variant);

    UNROLLED (v, variant.vectors) {
        rankings[v].runner_up = rankings[v].winner; /* so that it need not be tracked */
        ranking_leave(rankings[v], scratch, v, variant.vectors, true);
    }
    group_barrier();
    DEALT (v, least(variant.vectors, ceiling(args.rows - top, LANES))) {
        const int row = top + v * LANES;
        ranking_store(ranking_join(scratch, v, variant.vectors, true),
                      WANTS_WINNERS | WANTS_SCORES | WANTS_SECOND_SCORES, 1.F,
                      part * args.rows + row, args.rows - row, winners, scores, 0, second_scores);
    }
}
