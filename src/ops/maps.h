/* Batches of feature maps on a device. */
#ifndef TERCET_OPS_MAPS_H
#define TERCET_OPS_MAPS_H

#include <math.h>

#include "device/grid.h"
#include "kernels/parts/map.h"
#include "tercet/net.h"

typedef struct Maps {
    Slice slice;
    Map map;
    tc_shape shape;
} Maps;

/* What a reader touches: `rows` x `columns` pixels, starting `padding` above and left of the map.
 */
typedef struct Reach {
    int padding, rows, columns;
} Reach;

typedef struct Clamp {
    float low, high;
} Clamp;

#define NO_CLAMP ((Clamp){-INFINITY, INFINITY})

/* The floats that `channels` take up as whole vectors. */
static inline int pitch_of(const tc_device *device, int channels) {
    return round_up(channels, device->traits.lanes);
}

/* The layout with `pitch` floats a pixel and a margin for that reach. A batch takes `image` floats
 * an image, and must start as zeros. */
tc_status map_lay_out(tc_shape shape, int pitch, Reach reach, Map *map);

/* Rows of pixels with nothing between them, as the public interface has images. */
Map map_plain(tc_shape shape);

/* Cuts rows into strips of whole `units`, as wide as leaves every gang some work. */
Strips strips_cut(const tc_device *device, int images, int height, int width, int unit);

#endif
