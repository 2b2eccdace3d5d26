#include "ops/maps.h"

enum {
    FEWEST_STRIPS = 16
};

tc_status map_lay_out(tc_shape shape, int pitch, Reach reach, Map *map) {
    const int rows = larger(reach.rows, reach.padding + shape.height);
    const int columns = larger(reach.columns, reach.padding + shape.width);
    if ((int64_t)rows * columns * pitch > INT32_MAX)
        return FAIL(TC_TOO_LARGE, "a map of %d x %d x %d is too large for this device", shape.width,
                    shape.height, shape.channels);
    *map = (Map){.start = reach.padding * (columns + 1) * pitch,
                 .image = rows * columns * pitch,
                 .row = columns * pitch,
                 .pixel = pitch,
                 .row_mask = -1};
    return TC_OK;
}

Map map_plain(tc_shape shape) {
    const int row = shape.width * shape.channels;
    return (Map){.image = shape.height * row, .row = row, .pixel = shape.channels, .row_mask = -1};
}

Strips strips_cut(const tc_device *device, int images, int height, int width, int unit) {
    const int rows = images * height;
    const int units = divide_up(width, unit);
    /* The gangs of a GPU load fastest from neighbouring pixels. */
    const int wanted = device->traits.target == ON_GPU ? units : divide_up(FEWEST_STRIPS, rows);
    const int span = divide_up(units, wanted) * unit;
    const int across = divide_up(width, span);
    return (Strips){
        .count = rows * across, .height = height, .width = width, .across = across, .span = span};
}
