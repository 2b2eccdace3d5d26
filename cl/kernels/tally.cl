#include "kernels/tally.h"

#define WINNERS_AT_ONCE 8

FUNCTION void add_first(GLOBAL float *to, vf x, int count) {
    vf_store_first(to, vf_add(vf_load_first(to, count), x), count);
}

FUNCTION void add_row(tally_args args, GLOBAL const float *row, GLOBAL const float *node,
                      GLOBAL float *tally) {
    for (int column = 0; column < args.columns; column += LANES) {
        const int count = args.columns - column;
        const vf cells = vf_load_first(row + column, count);
        const vm present = vf_equal(cells, cells);
        const vf differences = vf_sub(cells, vf_load_first(node + column, count));
        if (column < args.counts)
            add_first(tally + args.columns + column, vf_select(present, vf_splat(1.F), vf_zero()),
                      args.counts - column);
        add_first(tally + column,
                  args.has_missing ? vf_select(present, differences, vf_zero()) : differences,
                  count);
    }
}

KERNEL(tally) {
    const int width = args.columns + args.counts;
    const int shard_rows = ceiling(args.rows, args.shards);
    SPREAD (item, args.maps * args.shards * args.owners) {
        const int owner = item % args.owners;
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
            int mine = 0; /* a bit for each row: most are another's, and cost one load */
            UNROLLED (i, WINNERS_AT_ONCE)
                mine |= ((won[least(first + i, end - 1)] & (args.owners - 1)) == owner) << i;
            for (int row = first; mine && row < end; row++, mine >>= 1)
                if (mine & 1)
                    add_row(args, data + map * args.data_step + row * args.data_pitch,
                            codebook + (map * args.nodes + won[row]) * args.columns,
                            own + won[row] * width);
        }
    }
}
