#include "classify/images.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/hash.h"
#include "core/memory.h"
#include "core/order.h"

enum {
    /* Sums run in this many strands, so that they vectorise and do not depend on how. Each strand
     * sees one channel of a colour image. */
    STRANDS = 8 * CLASSIFIER_MOST_CHANNELS
};

/* A flat image has a deviation of 0, or of rounding noise that must not be magnified. */
static const double least_deviation = 1e-5;

typedef struct Range {
    float low, high;
} Range;

static Range range_of(const float *values, size_t count) {
    float low = values[0];
    float high = values[0];
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    return (Range){low, high};
}

/* The mean and deviation of each of `channels` interleaved series. */
static void measure(const float *values, size_t count, int channels, double *mean,
                    double *deviation) {
    double sums[STRANDS] = {0};
    double squares[STRANDS] = {0};
    for (size_t start = 0; start < count; start += STRANDS)
        for (size_t i = 0; i < STRANDS && i < count - start; i++) {
            const double value = values[start + i];
            sums[i] += value;
            squares[i] += value * value;
        }
    for (int i = channels; i < STRANDS; i++) {
        sums[i % channels] += sums[i];
        squares[i % channels] += squares[i];
    }
    const double each = (double)count / channels;
    for (int i = 0; i < channels; i++) {
        mean[i] = sums[i] / each;
        deviation[i] = fmax(sqrt(fmax(squares[i] / each - mean[i] * mean[i], 0)), least_deviation);
    }
}

static void rescale(const float *values, size_t count, int channels, const double *mean,
                    const double *deviation, float *standard) {
    float centres[STRANDS];
    float gains[STRANDS];
    for (int i = 0; i < STRANDS; i++) {
        centres[i] = (float)mean[i % channels];
        gains[i] = (float)(1 / deviation[i % channels]);
    }
    for (size_t start = 0; start < count; start += STRANDS) {
        const size_t length = count - start < STRANDS ? count - start : STRANDS;
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            standard[start + i] = (values[start + i] - centres[i]) * gains[i];
    }
}

static int channels_of(const tc_classifier *classifier) {
    return tc_net_describe(classifier->info.net)->input.channels;
}

void images_standardise(const tc_classifier *classifier, const float *images, size_t count,
                        float *standard) {
    const Preprocessing *stored = &classifier->preprocessing;
    const size_t size = classifier->info.image_size;
    if (stored->standardisation == TC_BY_TRAINING_SET) {
        rescale(images, count * size, channels_of(classifier), stored->mean, stored->deviation,
                standard);
        return;
    }
    for (size_t start = 0; start < count * size; start += size) {
        double mean;
        double deviation;
        measure(images + start, size, 1, &mean, &deviation);
        rescale(images + start, size, 1, &mean, &deviation, standard + start);
    }
}

static bool is_calibrated(const Preprocessing *stored) {
    return stored->high > stored->low;
}

tc_status images_calibrate(tc_classifier *classifier, const float *images, size_t count) {
    Preprocessing *stored = &classifier->preprocessing;
    const size_t size = classifier->info.image_size;
    AUTO_FREE float *spans = NULL;
    TRY(ALLOCATE(spans, count));
    if (!is_calibrated(stored)) {
        if (stored->standardisation == TC_BY_TRAINING_SET)
            measure(images, count * size, channels_of(classifier), stored->mean, stored->deviation);
        stored->low = stored->span = INFINITY;
        stored->high = -INFINITY;
    }
    for (size_t i = 0; i < count; i++) {
        const Range range = range_of(images + i * size, size);
        stored->low = fmin(stored->low, range.low);
        stored->high = fmax(stored->high, range.high);
        spans[i] = range.high - range.low;
    }
    qsort(spans, count, sizeof *spans, by_rising_float);
    stored->span = fmin(stored->span, spans[count / 100]);
    return TC_OK;
}

bool tc_classifier_is_surprised(const tc_classifier *classifier, const float *image,
                                const char *name, tc_listener listener) {
    const Preprocessing *stored = &classifier->preprocessing;
    const Range range = range_of(image, classifier->info.image_size);
    const double margin = (stored->high - stored->low) / 2;
    if (!is_calibrated(stored) ||
        (range.low >= stored->low - margin && range.high <= stored->high + margin &&
         range.high - range.low >= stored->span / 4))
        return false;
    listener_tell(listener,
                  "%s: warning: its intensity range, %.3g to %.3g of white, is far from the %.3g "
                  "to %.3g of the training pictures; check its scale",
                  name, range.low, range.high, stored->low, stored->high);
    return true;
}

uint64_t images_fingerprint(const tc_classifier *classifier, const float *image) {
    return hash_bytes(0, image, classifier->info.image_size * sizeof *image);
}

static int by_rising_fingerprint(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

tc_status images_remember(tc_classifier *classifier, const uint64_t *fingerprints, size_t count) {
    const size_t total = classifier->fingerprint_count + count;
    uint64_t *all = memory_resized(classifier->fingerprints, total, sizeof *all);
    if (!all)
        return TC_OUT_OF_MEMORY;
    memcpy(all + classifier->fingerprint_count, fingerprints, count * sizeof *all);
    qsort(all, total, sizeof *all, by_rising_fingerprint);
    size_t kept = 0;
    for (size_t i = 0; i < total; i++)
        if (kept == 0 || all[i] != all[kept - 1])
            all[kept++] = all[i];
    classifier->fingerprints = all;
    classifier->fingerprint_count = kept;
    return TC_OK;
}

bool tc_classifier_has_seen(const tc_classifier *classifier, const float *image) {
    if (classifier->fingerprint_count == 0)
        return false;
    const uint64_t fingerprint = images_fingerprint(classifier, image);
    return bsearch(&fingerprint, classifier->fingerprints, classifier->fingerprint_count,
                   sizeof fingerprint, by_rising_fingerprint) != NULL;
}
