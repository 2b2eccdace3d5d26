#include "kernels/tally.h"

#define WINNERS_AT_ONCE 16

/* All loads come before the stores, so that a GPU waits once. */
FUNCTION void add_row(tally_args args, GLOBAL const float *row, GLOBAL const float *node,
                      GLOBAL float *tally) {
    for (int column = 0; column < args.columns; column += LANES) {
        const int count = args.columns - column;
        const vf cells = vf_load_first(row + column, count);
        const vf weights = vf_load_first(node + column, count);
        const vf sums = vf_load_first(tally + column, count);
        const vf counts = vf_load_first(tally + args.columns + column, args.counts - column);
        const vm present = vf_equal(cells, cells);
        const vf differences = vf_sub(cells, weights);
        vf_store_first(tally + column,
                       vf_add(sums, args.has_missing ? vf_select(present, differences, vf_zero())
                                                     : differences),
                       count);
        if (column < args.counts)
            vf_store_first(tally + args.columns + column,
                           vf_add(counts, vf_select(present, vf_splat(1.F), vf_zero())),
                           args.counts - column);
    }
}

KERNEL(tally) {
    const int width = args.columns + args.counts;
    const int shard_rows = ceiling(args.rows, args.shards);
    SPREAD (item, args.maps * args.shards * args.owners) {
        /* Neighbouring nodes are busy together, and neighbouring gangs wait for each other. */
        const int owner = item % args.owners * 67 % args.owners;
        const int shard = item / args.owners % args.shards;
        const int map = item / args.owners / args.shards;
        GLOBAL float *own = tallies + item / args.owners * args.nodes * width;
        for (int node = owner; node < args.nodes; node += args.owners)
            for (int column = 0; column < args.columns; column += LANES) {
                GLOBAL float *sums = own + node * width + column;
                vf_store_first(sums, vf_zero(), args.columns - column);
                if (column < args.counts)
                    vf_store_first(sums + args.columns, vf_zero(), args.counts - column);
            }

        GLOBAL const int *won = winners + map * args.rows;
        const int end = least((shard + 1) * shard_rows, args.rows);
        for (int first = shard * shard_rows; first < end; first += WINNERS_AT_ONCE) {
            int mine = (1 << WINNERS_AT_ONCE) - 1; /* a bit for each row that may be */
            if (args.owners > 1 && first + WINNERS_AT_ONCE <= end) {
                mine = 0;
                UNROLLED (i, WINNERS_AT_ONCE)
                    mine |= ((won + first)[i] & (args.owners - 1)) == owner ? 1 << i : 0;
            }
            for (int row = first; mine && row < end; row++, mine >>= 1)
                if (mine & 1 && (won[row] & (args.owners - 1)) == owner)
                    add_row(args, data + map * args.data_step + row * args.data_pitch,
                            codebook + (map * args.nodes + won[row]) * args.columns,
                            own + won[row] * width);
        }
    }
}
