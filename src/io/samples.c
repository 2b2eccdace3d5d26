#include "io/samples.h"

#include <math.h>

enum {
    CHUNK_PIXELS = 256
};

static bool palette_is_grey(const Raster *raster) {
    for (int i = 0; i < raster->colours; i++) {
        const uint8_t *entry = raster->palette + (size_t)3 * i;
        if (entry[0] != entry[1] || entry[0] != entry[2])
            return false;
    }
    return true;
}

int samples_channels(const Raster *raster, bool labels) {
    if (raster->colour == COLOUR_PALETTE)
        return labels || palette_is_grey(raster) ? 1 : 3;
    return raster->colour == COLOUR_GREY ? 1 : 3;
}

int samples_bits(const Raster *raster) {
    return raster->bits ? raster->bits : 8 * raster->sample_bytes;
}

static double greatest_sample(const Raster *raster) {
    return raster->white > 0 ? raster->white : ldexp(1, samples_bits(raster)) - 1;
}

/* What the file's own rescaling and the stretching of a few bits come to. */
static Rescale rescale_of(const Raster *raster, int frame) {
    if (raster->rescales)
        return raster->rescales[raster->rescale_count > 1 ? frame : 0];
    return (Rescale){raster->stretched ? 255 / greatest_sample(raster) : 1, 0};
}

static bool is_rescaled(const Raster *raster) {
    const Rescale rescale = rescale_of(raster, 0);
    return raster->rescale_count > 1 || rescale.slope != 1 || rescale.intercept != 0;
}

tc_units samples_units(const Raster *raster) {
    if (raster->hounsfield)
        return TC_UNITS_HOUNSFIELD;
    const Rescale rescale = rescale_of(raster, 0);
    const bool is_brightness =
        raster->kind == SAMPLE_UNSIGNED && rescale.slope > 0 && rescale.intercept >= 0;
    return is_brightness ? TC_UNITS_LEVELS : TC_UNITS_UNKNOWN;
}

bool samples_stated_window(const Raster *raster, tc_window *window) {
    if (raster->colour == COLOUR_PALETTE) {
        *window = (tc_window){0, 255};
        return true;
    }
    const double greatest = greatest_sample(raster);
    const bool is_container = greatest >= UINT16_MAX && !raster->inverted;
    if (samples_units(raster) != TC_UNITS_LEVELS || is_container || raster->rescale_count > 1)
        return false;
    const Rescale rescale = rescale_of(raster, 0);
    *window = (tc_window){rescale.intercept, greatest * rescale.slope + rescale.intercept};
    return true;
}

bool samples_are_plain_bytes(const Raster *raster) {
    return raster->kind == SAMPLE_UNSIGNED && raster->sample_bytes == 1 &&
           greatest_sample(raster) == UINT8_MAX && !raster->inverted && !is_rescaled(raster) &&
           raster->samples == samples_channels(raster, false) && raster->colour != COLOUR_PALETTE;
}

/* Flipping the sign bit and then subtracting it extends the sign from any width. Flipping every bit
 * gives 2^bits - 1 - v for unsigned samples and -1 - v for signed ones. */
#define WIDEN_INTEGERS(Stored, Wide)                                                               \
    for (size_t i = 0; i < count; i++)                                                             \
    wide[i] = (double)((Wide)((((const Stored *)samples)[i] & (Stored)mask) ^ (Stored)flip) -      \
                       (Wide)sign)

static void widen_integers(const Raster *raster, const void *samples, size_t count, double *wide) {
    const uint64_t mask = UINT64_MAX >> (64 - samples_bits(raster));
    const uint64_t sign = raster->kind == SAMPLE_SIGNED ? mask / 2 + 1 : 0;
    const uint64_t flip = sign ^ (raster->inverted ? mask : 0);
    if (raster->sample_bytes == 1)
        WIDEN_INTEGERS(uint8_t, int32_t);
    else if (raster->sample_bytes == 2)
        WIDEN_INTEGERS(uint16_t, int32_t);
    else if (raster->sample_bytes == 4)
        WIDEN_INTEGERS(uint32_t, int64_t);
    else
        for (size_t i = 0; i < count; i++) {
            const uint64_t sample = (((const uint64_t *)samples)[i] ^ flip) - sign;
            wide[i] = sign ? (double)(int64_t)sample : (double)sample;
        }
}

/* C11 has no type for half precision. */
static double widen_half(uint16_t half) {
    const int exponent = half >> 10 & 31;
    const int fraction = half & 1023;
    const double finite = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    const double special = fraction ? NAN : INFINITY;
    return copysign(exponent == 31 ? special : finite, half >> 15 ? -1 : 1);
}

static void widen_floats(const Raster *raster, const void *samples, size_t count, double *wide) {
    const double sign = raster->inverted ? -1 : 1;
    if (raster->sample_bytes == 2)
        for (size_t i = 0; i < count; i++)
            wide[i] = sign * widen_half(((const uint16_t *)samples)[i]);
    else if (raster->sample_bytes == 4)
        for (size_t i = 0; i < count; i++)
            wide[i] = sign * ((const float *)samples)[i];
    else
        for (size_t i = 0; i < count; i++)
            wide[i] = sign * ((const double *)samples)[i];
}

/* An index past the palette's end is black, as viewers show it. */
static void look_up(const Raster *raster, int channels, const double *wide, size_t pixels,
                    float *values) {
    for (size_t i = 0; i < pixels; i++, wide += raster->samples) {
        const bool is_listed = *wide >= 0 && *wide < raster->colours;
        for (int c = 0; c < channels; c++)
            *values++ = is_listed ? (float)raster->palette[3 * (size_t)*wide + c] : 0;
    }
}

static void mix_inks(const Raster *raster, const double *wide, size_t pixels, float *values) {
    const double full = greatest_sample(raster);
    for (size_t i = 0; i < pixels; i++, wide += raster->samples)
        for (int c = 0; c < 3; c++)
            *values++ = (float)rint((full - wide[c]) * (full - wide[3]) / full);
}

static void rescale_colours(Rescale rescale, int samples, int channels, const double *wide,
                            size_t pixels, float *values) {
    if (samples == channels)
        for (size_t i = 0; i < pixels * channels; i++)
            values[i] = (float)(wide[i] * rescale.slope + rescale.intercept);
    else
        for (size_t i = 0; i < pixels; i++, wide += samples)
            for (int c = 0; c < channels; c++)
                *values++ = (float)(wide[c] * rescale.slope + rescale.intercept);
}

void samples_to_values(const Raster *raster, bool labels, int channels, int frame,
                       const void *samples, size_t pixels, float *values) {
    const Rescale rescale = rescale_of(raster, frame);
    double wide[4 * CHUNK_PIXELS] = {0};
    for (size_t done = 0; done < pixels; done += CHUNK_PIXELS) {
        const size_t count = pixels - done < CHUNK_PIXELS ? pixels - done : CHUNK_PIXELS;
        const void *from = (const char *)samples + done * raster_pixel_bytes(raster);
        float *to = values + done * channels;
        if (raster->kind == SAMPLE_FLOAT)
            widen_floats(raster, from, count * raster->samples, wide);
        else
            widen_integers(raster, from, count * raster->samples, wide);

        if (raster->colour == COLOUR_PALETTE && !labels)
            look_up(raster, channels, wide, count, to);
        else if (raster->colour == COLOUR_CMYK)
            mix_inks(raster, wide, count, to);
        else
            rescale_colours(rescale, raster->samples, channels, wide, count, to);
    }
}
