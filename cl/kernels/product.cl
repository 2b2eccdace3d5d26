#include "kernels/parts/ending.cl"
#include "kernels/parts/staging.cl"
#include "kernels/parts/tile_product.cl"
#include "kernels/product.h"

/* A group's part of the product. */
typedef struct {
    GLOBAL const float *a;
    GLOBAL const float *b;
    GLOBAL const float *bias;
    GLOBAL float *c;
    int top, bottom, left, right, near, far;
} Part;

/* Stages the slab of A that starts at (top, near), and B too if it is the block's first. */
FUNCTION void fetch(product_args args, Part part, int top, int near, LOCAL float *buffer,
                    const product_variant variant) {
    const int gangs = variant.is_resident ? variant.down * variant.across : 1;
    const int width = variant.vectors * LANES;
    const int depth = variant.is_resident ? variant.step : least(variant.step, part.far - near);
    const int across =
        variant.is_resident ? variant.across : ceiling(part.right - part.left, width);
    const Staging a = {ceiling(variant.rows * variant.down, 4) * 4, ceiling(depth, LANES),
                       PRODUCT_A_PITCH(variant, SKEW), variant.step / LANES, 0};
    const Staging b = {ceiling(depth, 4) * 4, across * variant.vectors, width, variant.vectors,
                       variant.step * width};
    DEALT (own, gangs) {
        stage_block(
            buffer, a,
            block_at(part.a, args.a_pitch, args.a_is_transposed, top, near, part.bottom, part.far),
            own, gangs);
        if (top == part.top)
            stage_block(buffer + PRODUCT_A_FLOATS(variant, SKEW), b,
                        block_at(part.b, args.b_pitch, args.b_is_transposed, near, part.left,
                                 part.far, part.right),
                        own, gangs);
    }
}

/* A tile's rows are interleaved with those of the others in its slab. */
FUNCTION void multiply(Tile sums, LOCAL const float *buffer, int down, int across, int depth,
                       const product_variant variant) {
    const int width = variant.vectors * LANES;
    const int a_pitch = PRODUCT_A_PITCH(variant, SKEW);
    LOCAL const float *a = buffer + down * a_pitch;
    LOCAL const float *b = buffer + PRODUCT_A_FLOATS(variant, SKEW) + across * variant.step * width;
    UNROLL_DEPTH for (int k = 0; k < depth; k += BUNCH, a += BUNCH, b += BUNCH * width) {
        RightBunch right;
        UNROLLED (i, BUNCH)
            UNROLLED (v, variant.vectors)
                right[i][v] = vf_load_local(b + i * width + v * LANES);
        tile_add_bunch(sums, a, variant.down * a_pitch, right, variant.rows, variant.vectors);
    }
}

FUNCTION void finish(Tile sums, product_args args, Ending ending, Part part, int top, int across,
                     const product_variant variant) {
    const int left = part.left + across * variant.vectors * LANES;
    GLOBAL float *corner = part.c + top * args.c_pitch + left;
    const bool is_plain = !ending.has_bias && !ending.clamps && args.c_pitch % BUNCH == 0 &&
                          (size_t)corner % sizeof(float[BUNCH]) == 0 &&
                          left + variant.vectors * LANES <= part.right;
    if (is_plain) {
        UNROLLED (i, variant.rows)
            if (top + i * variant.down < part.bottom)
                UNROLLED (v, variant.vectors) {
                    GLOBAL float *to = corner + i * variant.down * args.c_pitch + v * LANES;
                    const vf sum = vf_mul(sums[i][v], vf_splat(ending.alpha));
                    vf_store(to, ending.beta != 0.F
                                     ? vf_madd(vf_splat(ending.beta), vf_load(to), sum)
                                     : sum);
                }
        return;
    }
    UNROLLED (i, variant.rows) {
        const int row = top + i * variant.down;
        if (row < part.bottom)
            UNROLLED (v, variant.vectors)
                end_product(ending, sums[i][v], part.c + row * args.c_pitch, part.bias,
                            left + v * LANES, part.right);
    }
}

FUNCTION void keep_in_registers(product_args args, Part part, int tile, LOCAL float *scratch,
                                const product_variant variant) {
    const int buffer_floats = PRODUCT_A_FLOATS(variant, SKEW) + PRODUCT_B_FLOATS(variant, LANES);
    const bool has_tile = tile < variant.down * variant.across;
    Tile sums;
    tile_clear(sums, variant.rows, variant.vectors);
    int turn = 0;
    for (int next = part.near; next < part.far + variant.step; next += variant.step, turn ^= 1) {
        if (next < part.far)
            fetch(args, part, part.top, next, scratch + turn * buffer_floats, variant);
        if (next > part.near && has_tile)
            multiply(sums, scratch + (turn ^ 1) * buffer_floats, tile % variant.down,
                     tile / variant.down, variant.step, variant);
        copies_wait();
        group_barrier();
    }
    if (has_tile)
        finish(sums, args, args.ending, part, part.top + tile % variant.down, tile / variant.down,
               variant);
}

FUNCTION void keep_in_cache(product_args args, Part part, LOCAL float *scratch,
                            const product_variant variant) {
    const int width = variant.vectors * LANES;
    const int tiles = variant.down * ceiling(part.right - part.left, width);
    Ending ending = args.ending;
    for (int near = part.near; near < part.far; near += variant.step) {
        ending.clamps = args.ending.clamps && near + variant.step >= part.far;
        for (int top = part.top; top < part.bottom; top += variant.rows * variant.down) {
            fetch(args, part, top, near, scratch, variant);
            copies_wait();
            group_barrier();
            DEALT (tile, tiles) {
                const int down = tile % variant.down;
                const int across = tile / variant.down;
                UNROLLED (i, variant.rows)
                    for (int x = 0; x < width; x += LINE_FLOATS)
                        prefetch_line(part.c + (top + down + i * variant.down) * args.c_pitch +
                                      part.left + across * width + x);
                Tile sums;
                tile_clear(sums, variant.rows, variant.vectors);
                multiply(sums, scratch, down, across, least(variant.step, part.far - near),
                         variant);
                finish(sums, args, ending, part, top + down, across, variant);
            }
            group_barrier();
        }
        ending.beta = 1.F;
        ending.has_bias = 0;
    }
}

KERNEL(product) {
    const int width = variant.across * variant.vectors * LANES;
    const int across = ceiling(args.columns, width);
    const int down = ceiling(args.rows, args.block_rows);
    const int slice = group / across / down;
    const int top = group / across % down * args.block_rows;
    const int left = group % across * width;
    const int near = slice * args.slice_depth;
    const Part part = {a,    b,
                       bias, c + slice * args.slice_floats,
                       top,  least(top + args.block_rows, args.rows),
                       left, least(left + width, args.columns),
                       near, least(near + args.slice_depth, args.depth)};
    if (!variant.is_resident)
        keep_in_cache(args, part, scratch, variant);
    else
        for (int round = 0; round < variant.down * variant.across; round += GANGS)
            keep_in_registers(args, part, round + GANG, scratch, variant);
}
