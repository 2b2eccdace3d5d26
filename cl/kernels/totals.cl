#include "kernels/parts/counts.cl"
#include "kernels/totals.h"

FUNCTION void put_first(GLOBAL float *to, vf x, int count, bool adds) {
    vf_store_first(to, adds ? vf_add(vf_load_first(to, count), x) : x, count);
}

KERNEL(totals) {
    const int width = args.columns + args.counts;
    const int vectors = ceiling(args.columns, LANES);
    SPREAD (item, args.maps * args.nodes * vectors) {
        const int node = item / vectors; /* among all maps' */
        const int column = item % vectors * LANES;
        const int count = args.columns - column;
        GLOBAL const float *tally =
            tallies + (node + node / args.nodes * (args.shards - 1) * args.nodes) * width;
        vf differences = vf_zero();
        vf rows = vf_zero();
        UNROLL_FOR_LATENCY for (int shard = 0; shard < args.shards; shard++) {
            GLOBAL const float *own = tally + shard * args.nodes * width;
            differences = vf_add(differences, vf_load_first(own + column, count));
            rows = vf_add(rows, load_counts(own, args.columns, args.counts, column));
        }

        GLOBAL float *weights = codebook + node * args.columns + column;
        if (args.action == TOTALS_MOVE_NODES) {
            put_first(weights, vf_div(differences, vf_max(rows, vf_splat(1.F))), count, true);
            continue;
        }
        GLOBAL float *sums = totals + node * width + column;
        const bool adds = args.action == TOTALS_ADD;
        put_first(sums, vf_madd(rows, vf_load_first(weights, count), differences), count, adds);
        if (column < args.counts)
            put_first(sums + args.columns, rows, args.counts - column, adds);
    }
}
