#include <math.h>

#include "core/memory.h"
#include "plot/overlay.h"
#include "tercet/io.h"
#include "tercet/plot.h"

enum {
    MOST_SIDE = 2048
};

static tc_status draw(const tc_classifier *classifier, tc_picture *picture, const float *heat,
                      const char *path) {
    const tc_picture_info *info = tc_picture_describe(picture);
    const double zoom = fmin(MOST_SIDE / fmax(info->width, info->height), 1);
    const int width = (int)fmax(round(zoom * info->width), 1);
    const int height = (int)fmax(round(zoom * info->height), 1);
    AUTO_FREE float *grey = NULL;
    AUTO_FREE uint8_t *rgb = NULL;
    TRY(ALLOCATE(grey, (size_t)width * height));
    TRY(ALLOCATE(rgb, (size_t)width * height * 3));
    const tc_fit input = tc_classifier_describe(classifier)->fit;
    TRY(tc_picture_fit(picture, 0, &(tc_fit){width, height, 1, input.ct_window}, grey));

    float hottest = 0;
    for (size_t i = 0; i < (size_t)input.width * input.height; i++)
        hottest = fmaxf(hottest, heat[i]);
    overlay_heat((Plane){grey, width, height}, (Plane){heat, input.width, input.height}, hottest,
                 rgb);
    return tc_picture_write(
        path, &(tc_canvas){.pixel = TC_PIXEL_RGB8, .width = width, .height = height}, rgb);
}

tc_status tc_plot_heat(const tc_classifier *classifier, const char *picture, const float *heat,
                       const char *path) {
    tc_picture *opened;
    TRY(tc_picture_open(picture, NULL, &opened));
    const tc_status status = draw(classifier, opened, heat, path);
    tc_picture_close(opened);
    return status;
}
