#include "segment/image.h"

#include <math.h>
#include <string.h>

#include "core/finite.h"
#include "core/hash.h"
#include "core/memory.h"
#include "tercet/pixels.h"

enum {
    STRIP_PIXELS = 256 << 10,
    MOST_IMAGES = 1 << 20
};

/* Kernels square what they are given. */
static const double WILDEST_PIXEL = 1e9;

tc_status image_check(const tc_image *image) {
    REQUIRE(image && image->width > 0 && image->height > 0 && (image->values || image->read) &&
                (image->channels == 1 || image->channels == COLOUR_CHANNELS),
            "an image needs a size, 1 or 3 channels, and pixels");
    if (larger(image->width, image->height) > TC_MAX_SIDE ||
        (int64_t)image->width * image->height > TC_MOST_IMAGE_PIXELS)
        return FAIL(TC_TOO_LARGE, "%d x %d pixels are past the limits of %d a side and %d in all",
                    image->width, image->height, TC_MAX_SIDE, TC_MOST_IMAGE_PIXELS);
    return TC_OK;
}

tc_status image_check_labelled(const tc_image *images, size_t count) {
    REQUIRE(images && count > 0, "there are no images to learn from");
    if (count > MOST_IMAGES)
        return FAIL(TC_TOO_LARGE, "%zu pictures are past the limit of %d", count, MOST_IMAGES);
    for (size_t i = 0; i < count; i++) {
        TRY(image_check(&images[i]));
        REQUIRE(images[i].classes || images[i].read_classes, "image %zu has no classes", i);
    }
    return TC_OK;
}

int image_strip_rows(const tc_image *image) {
    return smaller(divide_up(STRIP_PIXELS, image->width), image->height);
}

tc_status image_rows(const tc_image *image, int first_row, int rows, float *room,
                     const float **found) {
    const size_t row_floats = (size_t)image->width * image->channels;
    *found = image->values ? image->values + first_row * row_floats : room;
    return image->values ? TC_OK : image->read(image->context, first_row, rows, room);
}

tc_status image_classes(const tc_image *image, int first_row, int rows, uint8_t *room,
                        const uint8_t **found) {
    *found = image->classes ? image->classes + (size_t)first_row * image->width : room;
    return image->classes ? TC_OK : image->read_classes(image->context, first_row, rows, room);
}

/* ---- Loading ---- */

/* Brightness, blue less brightness, or red less brightness. Grey has no colour, to the last bit. */
static void extract_channel(const float *pixels, int channels, size_t count, int channel,
                            float *out) {
    if (channels == 1 && channel == 0) {
        memcpy(out, pixels, count * sizeof *out);
        return;
    }
    for (size_t i = 0; i < count; i++, pixels += channels) {
        const float green = pixels[channels / 2];
        const float red = pixels[0] - green;
        const float blue = pixels[channels - 1] - green;
        const float above_green = 0.299F * red + 0.114F * blue;
        out[i] = channel == 0 ? green + above_green : (channel == 1 ? blue : red) - above_green;
    }
}

/* The distance from the upright middle line, from 0 to 1, which a flip leaves as it is; or else the
 * height, from -1 at the top to 1. */
static void draw_place(const tc_image *image, int top, int rows, bool is_height, float *out) {
    for (int y = top; y < top + rows; y++)
        for (int x = 0; x < image->width; x++)
            *out++ = is_height ? (float)(2 * y + 1) / (float)image->height - 1
                               : fabsf((float)(2 * x + 1) / (float)image->width - 1);
}

/* Sums about the first pixel, which keeps the variance's digits. */
typedef struct ToneSums {
    double origin, sum, squares, brightest;
    double steps; /* the squared differences of neighbours */
} ToneSums;

static void add_tones(ToneSums *sums, const float *values, size_t count) {
    const double origin = sums->origin;
    double sum = 0;
    double squares = 0;
    float brightest = (float)sums->brightest;
#pragma omp simd reduction(+ : sum, squares) reduction(max : brightest)
    for (size_t i = 0; i < count; i++) {
        sum += values[i] - origin;
        squares += (values[i] - origin) * (values[i] - origin);
        brightest = values[i] > brightest ? values[i] : brightest;
    }
    double steps = 0;
#pragma omp simd reduction(+ : steps)
    for (size_t i = 1; i < count; i++)
        steps += ((double)values[i] - values[i - 1]) * ((double)values[i] - values[i - 1]);
    *sums = (ToneSums){origin, sums->sum + sum, sums->squares + squares, brightest,
                       sums->steps + steps};
}

tc_status image_load(const tc_image *image, int channels, Depot *depot, Sheet sheet, Tone *tone,
                     uint64_t *hash) {
    const int strip_rows = image_strip_rows(image);
    const char *name = image->name ? image->name : "an image";
    const size_t row_floats = (size_t)image->width * image->channels;
    AUTO_FREE float *strip = NULL;
    AUTO_FREE float *plane = NULL;
    TRY(ALLOCATE(strip, image->values ? 0 : strip_rows * row_floats));
    TRY(ALLOCATE(plane, (size_t)strip_rows * image->width));
    ToneSums sums = {0};
    for (int top = 0; top < image->height; top += strip_rows) {
        const int rows = smaller(strip_rows, image->height - top);
        const size_t count = (size_t)rows * image->width;
        const float *pixels;
        TRY(image_rows(image, top, rows, strip, &pixels));
        if (!all_finite(pixels, rows * row_floats))
            return FAIL(TC_BAD_DATA, "%s: a pixel in rows %d to %d is NaN or infinite", name, top,
                        top + rows - 1);
        if (hash)
            *hash = hash_bytes(*hash, pixels, rows * row_floats * sizeof *pixels);
        for (int i = sheet.count - 1; i >= 0; i--) { /* which leaves the brightness in `plane` */
            if (i < channels)
                extract_channel(pixels, image->channels, count, i, plane);
            else
                draw_place(image, top, rows, i > channels, plane);
            TRY(depot_write(depot, sheet_range(sheet, i, 1), top, rows, plane));
        }
        if (top == 0)
            sums.origin = plane[0];
        add_tones(&sums, plane, count);
    }
    if (!(sums.squares + sums.origin * sums.origin < WILDEST_PIXEL * WILDEST_PIXEL))
        return FAIL(TC_BAD_DATA, "%s: has pixels far outside the range from black to white", name);
    const double count = (double)image->width * image->height;
    const double mean = sums.sum / count;
    *tone = (Tone){sums.origin + mean, sqrt(fmax(sums.squares / count - mean * mean, 0)),
                   sums.brightest, sqrt(sums.steps / count / 2)};
    return TC_OK;
}
