#include "kernels/narrow_direct.h"
#include "kernels/parts/narrow_windows.cl"

KERNEL(narrow_direct) {
    const int block = variant.vectors * LANES;
    const int blocks = args.conv.pitch / block;
    const int first = group / blocks * args.windows_a_group;
    narrow_windows(args.conv, input, weights, output, first,
                   least(first + args.windows_a_group, args.windows), group % blocks * block,
                   variant);
}
