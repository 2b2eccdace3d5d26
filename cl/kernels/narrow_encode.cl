#include "kernels/narrow_encode.h"
#include "kernels/parts/encoding.cl"
#include "kernels/parts/map.cl"

FUNCTION void stack_rows(narrow_encode_args args, GLOBAL const float *input, GLOBAL int *output,
                         Strip strip, const int format) {
    const int top = strip.y * STACKED_ROWS - args.padding;
    const int bottom = least(top + STACKED_ROWS, args.height);
    args.encoding.format = format;
    for (int first = strip.left; first < strip.right; first += LANES) {
        const int lanes = args.strips.width - first;
        vi words = vi_splat(0);
        UNROLLED (row, STACKED_ROWS + format - 1) {
            const int y = top + row;
            const bool is_inside = y >= 0 && y < args.height;
            const vi bits = encode(args.encoding,
                                   vf_load_first(input + map_at(args.in, strip.image, y, 0) + first,
                                                 is_inside ? lanes : 0));
            words = format == FORMAT_BYTE ? vi_shift_right(words, 8) : vi_shift_right(words, 16);
            words = vi_add(words, vi_mul(bits, vi_splat(args.top_place)));
            if (row >= format - 1 && y - (format - 1) < bottom)
                vi_store_first(output + map_at(args.out, strip.image, y - (format - 1), 0) + first,
                               words, lanes);
        }
    }
}

KERNEL(narrow_encode) {
    SPREAD (item, args.strips.count) {
        const Strip strip = strip_at(args.strips, item);
        if (args.stacks_rows && args.encoding.format == FORMAT_BYTE)
            stack_rows(args, input, output, strip, FORMAT_BYTE);
        else if (args.stacks_rows)
            stack_rows(args, input, output, strip, FORMAT_HALF);
        for (int x = strip.left; x < strip.right && !args.stacks_rows; x++)
            for (int channel = 0; channel < args.channels; channel += LANES)
                store_encoded(
                    args.encoding,
                    vf_load_first(input + map_at(args.in, strip.image, strip.y, x) + channel,
                                  args.channels - channel),
                    output + map_at(args.out, strip.image, strip.y, x), channel);
    }
}
