#include <string.h>

#include "core/memory.h"
#include "pixels/bytes.h"
#include "plot/overlay.h"
#include "tercet/patches.h"

static tc_canvas canvas_for(const tc_heat *heat, tc_pixel pixel) {
    return (tc_canvas){.pixel = pixel, .width = heat->width, .height = heat->height};
}

tc_status tc_plot_scan_heat(const tc_scanned *scanned, const char *path) {
    const tc_heat *heat = &scanned->heat;
    const size_t pixels = (size_t)heat->width * heat->height;
    AUTO_FREE uint8_t *bytes = NULL;
    TRY(ALLOCATE(bytes, pixels));
    make_bytes(heat->values, pixels, bytes);
    const tc_canvas canvas = canvas_for(heat, TC_PIXEL_GREY8);
    return tc_picture_write(path, &canvas, bytes);
}

static void outline(tc_box box, size_t width, uint8_t *rgb) {
    static const uint8_t cyan[3] = {0, 230, 255};
    for (int y = box.top; y <= box.bottom; y++)
        for (int x = box.left; x <= box.right; x++)
            if (y == box.top || y == box.bottom || x == box.left || x == box.right)
                memcpy(rgb + 3 * (y * width + x), cyan, sizeof cyan);
}

tc_status tc_plot_scan_overlay(const tc_scanned *scanned, const char *path) {
    const tc_heat *heat = &scanned->heat;
    const size_t pixels = (size_t)heat->width * heat->height;
    AUTO_FREE float *excess = NULL;
    AUTO_FREE uint8_t *rgb = NULL;
    TRY(ALLOCATE(excess, pixels));
    TRY(ALLOCATE(rgb, 3 * pixels));
    for (size_t i = 0; i < pixels; i++)
        excess[i] = heat->values[i] - 0.5F;
    overlay_heat((Plane){scanned->grey, heat->width, heat->height},
                 (Plane){excess, heat->width, heat->height}, 0.5F, rgb);
    for (size_t i = 0; i < scanned->regions->count; i++) {
        const tc_box box = scanned->regions->items[i].box;
        if (box.last_slice == heat->slice && box.right < heat->width && box.bottom < heat->height)
            outline(box, heat->width, rgb);
    }
    const tc_canvas canvas = canvas_for(heat, TC_PIXEL_RGB8);
    return tc_picture_write(path, &canvas, rgb);
}
