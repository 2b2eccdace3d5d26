#include "kernels/moments.h"
#include "kernels/parts/map.cl"

KERNEL(moments) {
    const int vectors = args.pitch / LANES;
    const int rows = args.images * args.height;
    const int span = ceiling(rows, args.slices);
    SPREAD (item, args.slices * vectors) {
        const int slice = item / vectors;
        const int channel = item % vectors * LANES;
        const vf centre = vf_load(centres + channel);
        vf sum = vf_zero();
        vf products = vf_zero();
        for (int row = slice * span; row < least((slice + 1) * span, rows); row++) {
            const int image = row / args.height;
            const int y = row % args.height;
            for (int x = 0; x < args.width; x++) {
                const vf centred =
                    vf_sub(vf_load(input + map_at(args.in, image, y, x) + channel), centre);
                const vf term =
                    args.goes_back
                        ? vf_load(gradient + map_at(args.gradient, image, y, x) + channel)
                        : centred;
                sum = vf_add(sum, term);
                products = vf_madd(term, centred, products);
            }
        }
        vf_store(partial + 2 * slice * args.pitch + channel, sum);
        vf_store(partial + (2 * slice + 1) * args.pitch + channel, products);
    }
}
