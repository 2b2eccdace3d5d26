#include "kernels/filter_gradient.h"
#include "kernels/parts/map.cl"
#include "kernels/parts/route.cl"

#define MOST_ROWS 12
#define MOST_VECTORS 2

typedef struct {
    int offsets[MOST_ROWS]; /* from a window's corner to the input that each row multiplies */
    vf sums[MOST_ROWS][MOST_VECTORS];
    vf biases[MOST_VECTORS];
} Tile;

FUNCTION void add_pixel(Tile *tile, Convolution conv, GLOBAL const float *corner,
                        GLOBAL const float *gradient, GLOBAL const float *routes,
                        const filter_gradient_variant variant) {
    vf whole[MOST_VECTORS];
    vf route[MOST_VECTORS];
    UNROLLED (v, variant.vectors) {
        whole[v] = vf_load(gradient + v * LANES);
        route[v] = vf_load(routes + v * LANES);
        const vf passed = vf_select(vf_less(route[v], vf_zero()), vf_zero(), whole[v]);
        tile->biases[v] = vf_add(tile->biases[v], passed);
    }
    UNROLLED (place, variant.window * variant.window) {
        GLOBAL const float *pixels =
            corner + (place / 2 * conv.in.row + place % 2 * conv.in.pixel) * conv.stride;
        vf routed[MOST_VECTORS];
        UNROLLED (v, variant.vectors)
            routed[v] = routed_to(place, route[v], whole[v]);
        float bunch[BUNCH];
        UNROLLED (row, variant.rows) {
            if (variant.bunched && row % BUNCH == 0)
                bunch_load(bunch, pixels + tile->offsets[row]);
            const vf pixel =
                vf_splat(variant.bunched ? bunch[row % BUNCH] : pixels[tile->offsets[row]]);
            UNROLLED (v, variant.vectors)
                tile->sums[row][v] = vf_madd(pixel, routed[v], tile->sums[row][v]);
        }
    }
}

KERNEL(filter_gradient) {
    const Convolution conv = args.conv;
    const int rows = conv.size * conv.size * conv.channels;
    const int tiles_down = ceiling(rows, variant.rows);
    const int tiles = tiles_down * (conv.pitch / (variant.vectors * LANES));
    const int height = conv.height / variant.window;
    const int width = conv.width / variant.window;
    const int step = variant.window * conv.stride;
    const int span = ceiling(args.pixels, args.slices);

    SPREAD (item, args.slices * tiles) {
        const int slice = item / tiles;
        const int top = item % tiles_down * variant.rows;
        const int channel = item % tiles / tiles_down * variant.vectors * LANES;
        Tile tile;
        UNROLLED (row, variant.rows) {
            const int own_row = top + row < rows ? top + row : 0;
            const int tap = own_row / conv.channels;
            tile.offsets[row] = tap / conv.size * conv.in.row + tap % conv.size * conv.in.pixel +
                                own_row % conv.channels;
            UNROLLED (v, variant.vectors)
                tile.sums[row][v] = tile.biases[v] = vf_zero();
        }

        const int end = least((slice + 1) * span, args.pixels);
        for (int pixel = slice * span; pixel < end;) {
            const int image = pixel / width / height;
            const int y = pixel / width % height;
            const int x = pixel % width;
            const int count = least(width - x, end - pixel);
            GLOBAL const float *corner =
                input + map_at(conv.in, image, y * step - conv.padding, x * step - conv.padding);
            int at = map_at(conv.out, image, y, x) + channel;
            for (int i = 0; i < count; i++, corner += step * conv.in.pixel, at += conv.out.pixel)
                add_pixel(&tile, conv, corner, gradient + at, routes + at, variant);
            pixel += count;
        }

        GLOBAL float *result = partial + slice * (rows + 1) * conv.pitch + channel;
        UNROLLED (v, variant.vectors) {
            UNROLLED (row, variant.rows)
                if (top + row < rows)
                    vf_store(result + (top + row) * conv.pitch + v * LANES, tile.sums[row][v]);
            if (top == 0)
                vf_store(result + rows * conv.pitch + v * LANES, tile.biases[v]);
        }
    }
}
