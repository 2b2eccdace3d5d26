/* Scanning the frames of a picture. */
#include <math.h>

#include "core/memory.h"
#include "pixels/bytes.h"
#include "tercet/patches.h"

static tc_status check_size(double width, double height) {
    if (width * height > TC_MOST_SLICE_PIXELS)
        return FAIL(TC_TOO_LARGE, "a slice of %.0fx%.0f has more than the limit of %d pixels",
                    width, height, TC_MOST_SLICE_PIXELS);
    return TC_OK;
}

static tc_status scan_values(const tc_finder *finder, tc_device *device, const tc_fit *fit,
                             const float *values, float *probabilities) {
    AUTO_FREE uint8_t *pixels = NULL;
    TRY(ALLOCATE(pixels, (size_t)fit->width * fit->height));
    make_bytes(values, (size_t)fit->width * fit->height, pixels);
    return tc_finder_scan(finder, device, &(tc_slice){pixels, fit->width, fit->height},
                          probabilities);
}

/* Stretches the frame as the finder's patches were stretched, and the result back again. */
static tc_status scan_frame(const tc_finder *finder, tc_device *device, const tc_fit *whole,
                            const float *grey, float *probabilities) {
    const tc_finder_design *design = &tc_finder_describe(finder)->design;
    if (design->span == design->side)
        return scan_values(finder, device, whole, grey, probabilities);
    const double width = fmax(round((double)whole->width * design->side / design->span), 1);
    const double height = fmax(round((double)whole->height * design->side / design->span), 1);
    TRY(check_size(width, height));
    const tc_fit zoomed = {.width = (int)width, .height = (int)height, .channels = 1};
    AUTO_FREE float *values = NULL;
    TRY(ALLOCATE(values, (size_t)zoomed.width * zoomed.height));
    tc_pixels pixels = {grey, TC_SAMPLE_FLOAT, whole->width, whole->height, .channels = 1};
    TRY(tc_pixels_fit(&pixels, &zoomed, values));
    TRY(scan_values(finder, device, &zoomed, values, values));
    pixels = (tc_pixels){values, TC_SAMPLE_FLOAT, zoomed.width, zoomed.height, .channels = 1};
    return tc_pixels_fit(&pixels, whole, probabilities);
}

tc_status tc_scan_picture(const tc_finder *finder, tc_device *device, tc_picture *picture,
                          const tc_scan_options *options, tc_regions *regions) {
    const tc_finder_info *info = tc_finder_describe(finder);
    const tc_picture_info *size = tc_picture_describe(picture);
    TRY(check_size(size->width, size->height));
    if (size->width < info->design.span || size->height < info->design.span)
        return FAIL(TC_BAD_DATA, "a slice of %dx%d is smaller than a patch of %dx%d", size->width,
                    size->height, info->design.span, info->design.span);
    const tc_fit whole = {size->width, size->height, 1, info->fit.ct_window};
    AUTO_FREE float *grey = NULL;
    AUTO_FREE float *heat = NULL;
    TRY(ALLOCATE(grey, (size_t)size->width * size->height));
    TRY(ALLOCATE(heat, (size_t)size->width * size->height));
    for (int frame = 0; frame < size->frames; frame++) {
        const tc_scanned scanned = {grey, {heat, size->width, size->height, frame}, regions};
        TRY(tc_picture_fit(picture, frame, &whole, grey));
        TRY(scan_frame(finder, device, &whole, grey, heat));
        TRY(tc_heat_smooth(&scanned.heat, info->design.span));
        TRY(tc_regions_add(regions, &scanned.heat, options->threshold));
        if (options->sink)
            TRY(options->sink(options->context, &scanned));
    }
    return TC_OK;
}

tc_status tc_mask_regions(tc_picture *mask, tc_regions *regions) {
    const tc_picture_info *size = tc_picture_describe(mask);
    TRY(check_size(size->width, size->height));
    const size_t pixels = (size_t)size->width * size->height;
    AUTO_FREE float *values = NULL;
    TRY(ALLOCATE(values, pixels * size->channels));
    for (int frame = 0; frame < size->frames; frame++) {
        TRY(tc_picture_read(mask, frame, 0, size->height, values));
        for (size_t i = 0; i < pixels; i++) {
            bool is_marked = false;
            for (int channel = 0; channel < size->channels; channel++)
                is_marked |= values[i * size->channels + channel] > 0;
            values[i] = is_marked;
        }
        TRY(tc_regions_add(regions, &(tc_heat){values, size->width, size->height, frame}, 1));
    }
    return TC_OK;
}
