#include "kernels/lines.h"
#include "kernels/parts/direct_tile.cl"
#include "kernels/parts/winograd_run.cl"

/* Puts lines top..bottom-1 of the first convolution's output in the ring. */
FUNCTION void make_lines(Convolution conv, Operands operands, int image, int top, int bottom,
                         const TileShape shape) {
    const int across = ceiling(conv.width, shape.columns);
    const int tiles = across * (conv.pitch / (shape.vectors * LANES));
    const int first = most(top, 0);
    DEALT (item, (least(bottom, conv.height / 2) - first) * tiles) {
        const int tile = item % tiles;
        direct_tile(conv, operands, image, 2 * (first + item / tiles),
                    tile % across * shape.columns, tile / across * shape.vectors * LANES, shape);
    }
    for (int y = top; y < bottom; y++)
        if (y < 0 || y >= conv.height / 2)
            DEALT (vector, conv.width / 2 * conv.pitch / LANES)
                vf_store(operands.output + map_at(conv.out, 0, y, 0) + vector * LANES, vf_zero());
}

KERNEL(lines) {
    GLOBAL float *ring = rings + group * args.ring_floats;
    const Operands first = {input, first_weights, ring, 0};
    const Operands second = {ring, second_weights, output, 0};
    const RunShape shape = variant.run;
    const int tiles = args.tiling.across * args.tiling.down;
    const int share = ceiling(args.images, groups);
    /* What the host has promised, as constants. */
    Convolution producer = args.first;
    Convolution consumer = args.second;
    producer.size = 3;
    producer.pools = 1;
    producer.keeps_routes = consumer.keeps_routes = 0;

    for (int image = group * share; image < least((group + 1) * share, args.images); image++) {
        int made = -args.second.padding;
        for (int tile = 0; tile < tiles; tile += shape.tiles) {
            const int count = least(shape.tiles, tiles - tile);
            const int needed =
                ceiling(tile + count, args.tiling.across) * shape.m + 2 - args.second.padding;
            make_lines(producer, first, image, made, needed, variant.tile);
            made = needed;
            group_barrier();
            winograd_run(consumer, second, args.tiling, image * tiles + tile, count, 0, scratch,
                         shape);
        }
    }
}
