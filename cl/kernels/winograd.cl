#include "kernels/parts/winograd_run.cl"
#include "kernels/winograd.h"

KERNEL(winograd) {
    const Operands operands = {input, weights, output, routes};
    const int channels = args.tiling.blocks * variant.vectors * LANES;
    const int groups_a_run = args.conv.pitch / channels;
    const int first = group / groups_a_run * variant.tiles;
    winograd_run(args.conv, operands, args.tiling, first, least(variant.tiles, args.tiles - first),
                 group % groups_a_run * channels, scratch, variant);
}
