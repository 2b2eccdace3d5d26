#include "kernels/direct.h"
#include "kernels/parts/direct_tile.cl"

KERNEL(direct) {
    const Operands operands = {input, weights, output, routes};
    const int block = variant.vectors * LANES;
    const int blocks = args.conv.pitch / block;
    SPREAD (item, args.strips.count * blocks) {
        const Strip strip = strip_at(args.strips, item / blocks);
        for (int x = strip.left; x < strip.right; x += variant.columns)
            direct_tile(args.conv, operands, strip.image, 2 * strip.y, x, item % blocks * block,
                        variant);
    }
}
