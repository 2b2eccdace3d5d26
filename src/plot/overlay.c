#include "plot/overlay.h"

#include <math.h>
#include <stddef.h>

static const float most_opacity = 0.6F;

static float clamp(float value, float low, float high) {
    return fminf(fmaxf(value, low), high);
}

static float blend(float from, float to, float share) {
    return from + (to - from) * share;
}

/* `across` and `down` are shares of the plane's size. */
static float interpolate(Plane plane, float across, float down) {
    const float x = clamp(across * (float)plane.width - 0.5F, 0, (float)plane.width - 1);
    const float y = clamp(down * (float)plane.height - 0.5F, 0, (float)plane.height - 1);
    const float *above = plane.values + (size_t)y * plane.width;
    const float *below = plane.values + (size_t)ceilf(y) * plane.width;
    const size_t left = (size_t)x;
    const size_t right = (size_t)ceilf(x);
    return blend(blend(above[left], above[right], x - floorf(x)),
                 blend(below[left], below[right], x - floorf(x)), y - floorf(y));
}

void overlay_heat(Plane grey, Plane heat, float hottest, uint8_t *rgb) {
    const float *shade = grey.values;
    for (int y = 0; y < grey.height; y++)
        for (int x = 0; x < grey.width; x++, shade++) {
            const float here = interpolate(heat, ((float)x + 0.5F) / (float)grey.width,
                                           ((float)y + 0.5F) / (float)grey.height);
            const float warmth = here > 0 ? fminf(here / hottest, 1) : 0;
            const float colour[3] = {1, clamp(2 * warmth - 1, 0, 1), 0};
            const float opacity = most_opacity * fminf(1.5F * warmth, 1);
            for (int channel = 0; channel < 3; channel++)
                *rgb++ = (uint8_t)lrintf(255 * blend(*shade, colour[channel], opacity));
        }
}
