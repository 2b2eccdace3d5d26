#include "segment/bank.h"

#include <math.h>

#include <string.h>

#define RADII(...) ((const int[]){__VA_ARGS__, 0})

enum {
    BRIGHTNESS = 0,
    MOST_KERNEL_TAPS = 16
};

/* Taps for the pixels from `first` on. */
typedef struct Kernel1D {
    int first, count;
    double taps[MOST_KERNEL_TAPS];
} Kernel1D;

/* ---- Kernels ---- */

/* Sums to 1. */
static Kernel1D gaussian(double sigma, int radius) {
    Kernel1D kernel = {-radius, 2 * radius + 1, {0}};
    double sum = 0;
    for (int i = 0; i < kernel.count; i++)
        sum += kernel.taps[i] = exp(-pow((i - radius) / sigma, 2) / 2);
    for (int i = 0; i < kernel.count; i++)
        kernel.taps[i] /= sum;
    return kernel;
}

static Kernel1D times_offset(Kernel1D kernel) {
    for (int i = 0; i < kernel.count; i++)
        kernel.taps[i] *= kernel.first + i;
    return kernel;
}

/* Scaled to that size in the norm of that power. */
static Kernel1D normed(Kernel1D kernel, int power, double size) {
    double sum = 0;
    for (int i = 0; i < kernel.count; i++)
        sum += pow(fabs(kernel.taps[i]), power);
    for (int i = 0; i < kernel.count; i++)
        kernel.taps[i] *= size / pow(sum, 1. / power);
    return kernel;
}

/* Central differences, and one-sided ones at the ends; negated, for use in a correlation. */
static Kernel1D differences(Kernel1D of) {
    Kernel1D kernel = of;
    for (int i = 0; i < of.count; i++) {
        const int before = larger(i - 1, 0);
        const int after = smaller(i + 1, of.count - 1);
        kernel.taps[i] = (of.taps[before] - of.taps[after]) / (after - before);
    }
    return kernel;
}

static Kernel1D one_after_another(Kernel1D a, Kernel1D b) {
    Kernel1D both = {a.first + b.first, a.count + b.count - 1, {0}};
    for (int i = 0; i < a.count; i++)
        for (int j = 0; j < b.count; j++)
            both.taps[i + j] += a.taps[i] * b.taps[j];
    return both;
}

/* ---- Planes ---- */

static int offset_of(Spacing spacing, int plane, int x, int y) {
    return plane * spacing.stride + y * spacing.pitch + x;
}

static int new_planes(Bank *bank, int count) {
    bank->planes += count;
    return bank->planes - count;
}

/* Kernels that are used again are kept once. */
static int place_taps(Bank *bank, Kernel1D kernel) {
    float *taps = bank->taps + bank->tap_count;
    for (int i = 0; i < kernel.count; i++)
        taps[i] = (float)kernel.taps[i];
    const float *found = memmem(bank->taps, (bank->tap_count + kernel.count) * sizeof *taps, taps,
                                kernel.count * sizeof *taps);
    if ((uintptr_t)found % sizeof *taps == 0 && found + kernel.count <= taps)
        return (int)(found - bank->taps);
    bank->tap_count += kernel.count;
    return (int)(taps - bank->taps);
}

static void add_filter(Bank *bank, FilterPass pass, FilterJob job) {
    bank->filters[pass][bank->filter_counts[pass]++] = job;
}

/* Filters a plane, in the pass given and the next, into a new one with that margin. */
static int filtered(Bank *bank, FilterPass pass, int plane, Kernel1D across, Kernel1D down,
                    int margin) {
    const Spacing spacing = bank->spacing;
    const int halfway = offset_of(spacing, new_planes(bank, 1), -margin, down.first - margin);
    const int result = new_planes(bank, 1);
    add_filter(
        bank, pass,
        (FilterJob){.from = offset_of(spacing, plane, across.first - margin, down.first - margin),
                    .to = halfway,
                    .step = 1,
                    .first_tap = place_taps(bank, across),
                    .taps = across.count,
                    .more_columns = 2 * margin,
                    .more_rows = 2 * margin + down.count - 1});
    add_filter(bank, pass + 1,
               (FilterJob){.from = halfway,
                           .to = offset_of(spacing, result, -margin, -margin),
                           .step = spacing.pitch,
                           .first_tap = place_taps(bank, down),
                           .taps = down.count,
                           .more_columns = 2 * margin,
                           .more_rows = 2 * margin});
    return result;
}

typedef struct Pair {
    int a, b;
} Pair;

static Pair gradient(Bank *bank, Kernel1D slope, Kernel1D smooth, int margin) {
    const int across = filtered(bank, FIRST_ACROSS, BRIGHTNESS, slope, smooth, margin);
    return (Pair){across, filtered(bank, FIRST_ACROSS, BRIGHTNESS, smooth, slope, margin)};
}

/* Gives the first of the new planes. */
static int related(Bank *bank, int relation, Pair planes, int margin) {
    static const int counts[] = {[RELATE_RATIO] = 1,
                                 [RELATE_MAGNITUDE] = 1,
                                 [RELATE_LOBES] = LOBE_COUNT,
                                 [RELATE_BINS] = BIN_COUNT};
    const int result = new_planes(bank, counts[relation]);
    const int corner = offset_of(bank->spacing, 0, -margin, -margin);
    const int stride = bank->spacing.stride;
    bank->relations[bank->relation_count++] =
        (RelateJob){relation, corner + planes.a * stride, corner + planes.b * stride,
                    corner + result * stride, 2 * margin};
    return result;
}

/* ---- Features ---- */

int bank_star(Spacing spacing, int plane, const int *radii, int *offsets) {
    int count = 0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            for (const int *radius = x || y ? radii : RADII(1); *radius; radius++, count++)
                if (offsets)
                    offsets[count] = offset_of(spacing, plane, x * *radius, y * *radius);
    return count;
}

static void add_feature(Bank *bank, int plane, int x, int y) {
    bank->features[bank->feature_count++] = offset_of(bank->spacing, plane, x, y);
}

static void add_star(Bank *bank, int plane, const int *radii) {
    bank->feature_count +=
        bank_star(bank->spacing, plane, radii, bank->features + bank->feature_count);
}

/* The first `angles` of a, -a, 180 + a and 180 - a, or every other if `a` lies along an axis. */
static void add_gabors(Bank *bank, int sigma, double wavelength, double degrees, int angles) {
    const int radius = 3 * sigma;
    const int count = 2 * radius + 1;
    const double turn = 2 * M_PI / wavelength;
    const double paces[2] = {turn * cos(degrees * M_PI / 180), turn * sin(degrees * M_PI / 180)};
    const int first_tap = bank->tap_count;
    for (int wave = 0; wave < 4; wave++) /* cosine and sine across, then down */
        for (int x = -radius; x <= radius; x++)
            bank->taps[bank->tap_count++] = (float)(exp(-pow((double)x / sigma, 2) / 2) *
                                                    (wave % 2 ? sin : cos)(paces[wave / 2] * x));

    int waves[2];
    for (int wave = 0; wave < 2; wave++) {
        waves[wave] = offset_of(bank->spacing, new_planes(bank, 1), 0, -radius);
        add_filter(bank, FIRST_ACROSS,
                   (FilterJob){.from = offset_of(bank->spacing, BRIGHTNESS, -radius, -radius),
                               .to = waves[wave],
                               .step = 1,
                               .first_tap = first_tap + wave * count,
                               .taps = count,
                               .more_rows = 2 * radius});
    }
    GaborJob *job = &bank->gabors[bank->gabor_count++];
    *job = (GaborJob){waves[0], waves[1], first_tap + 2 * count, count, {0}};
    for (int angle = 0; angle < GABOR_ANGLES; angle++) {
        job->to[angle] = GABOR_UNWANTED;
        if (angle < angles && (angle % 2 == 0 || fmod(degrees, 90) != 0)) {
            job->to[angle] = offset_of(bank->spacing, bank->planes, 0, 0);
            add_feature(bank, new_planes(bank, 1), 0, 0);
        }
    }
}

/* Makes features of the reads from `first_read` on, once they are normalised together. */
static void add_descriptor(Bank *bank, int first_read, bool is_sift) {
    const int count = bank->read_count - first_read;
    const int first = new_planes(bank, count);
    bank->descriptors[bank->descriptor_count++] =
        (BankDescriptor){first_read, count, offset_of(bank->spacing, first, 0, 0), is_sift};
    for (int i = 0; i < count; i++)
        add_feature(bank, first + i, 0, 0);
}

/* ---- The original's features ---- */

static void add_haar(Bank *bank) {
    Kernel1D box = {-7, 16, {0}};
    Kernel1D step = box;
    for (int i = 0; i < box.count; i++) {
        box.taps[i] = 1;
        step.taps[i] = i < box.count / 2 ? -1 : 1;
    }
    const int total = filtered(bank, FIRST_ACROSS, BRIGHTNESS, box, box, 0);
    const Pair halves = gradient(bank, step, box, 0);
    add_feature(bank, related(bank, RELATE_RATIO, (Pair){halves.a, total}, 0), 0, 0);
    add_feature(bank, related(bank, RELATE_RATIO, (Pair){halves.b, total}, 0), 0, 0);
}

static void add_hog(Bank *bank) {
    enum {
        HALF_PATCH = 7
    };
    const Pair slopes =
        gradient(bank, (Kernel1D){-1, 3, {-1, 0, 1}}, (Kernel1D){0, 1, {1}}, HALF_PATCH);
    const int bins = related(bank, RELATE_BINS, slopes, HALF_PATCH);
    Kernel1D cells[2];
    for (int cell = 0; cell < 2; cell++) {
        cells[cell] = (Kernel1D){-HALF_PATCH, 2 * HALF_PATCH + 1, {0}};
        for (int i = 0; i < cells[cell].count; i++)
            cells[cell].taps[i] = fmax(1 - fabs(i - 3.5 - 8 * cell) / 8, 0);
    }
    const int first_read = bank->read_count;
    for (int cell = 0; cell < 4; cell++)
        for (int bin = 0; bin < BIN_COUNT; bin++) {
            const int votes =
                filtered(bank, LATER_ACROSS, bins + bin, cells[cell % 2], cells[cell / 2], 0);
            bank->reads[bank->read_count++] = offset_of(bank->spacing, votes, 0, 0);
        }
    add_descriptor(bank, first_read, false);
}

static void add_edges(Bank *bank) {
    enum {
        RADIUS = 3
    };
    const Kernel1D bell = gaussian(1, RADIUS);
    const Pair slopes =
        gradient(bank, normed(times_offset(bell), 2, 1), normed(bell, 2, 1), RADIUS);
    const int magnitude = related(bank, RELATE_MAGNITUDE, slopes, RADIUS);
    for (int y = -RADIUS; y <= RADIUS; y++)
        for (int x = -RADIUS; x <= RADIUS; x++)
            add_feature(bank, magnitude, x, y);
}

static void add_sift(Bank *bank) {
    enum {
        GRID_REACH = 6,
        LOBE_REACH = GRID_REACH + 4
    };
    const Kernel1D blur = gaussian(1, 3);
    const Kernel1D bell = gaussian(1, 2);
    const Pair slopes = gradient(bank, one_after_another(blur, normed(differences(bell), 1, 2)),
                                 one_after_another(blur, bell), LOBE_REACH);
    const int lobes = related(bank, RELATE_LOBES, slopes, LOBE_REACH);
    const Kernel1D tent = normed((Kernel1D){-3, 8, {1, 3, 5, 7, 7, 5, 3, 1}}, 1, 4);
    const int first_read = bank->read_count;
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++) {
        const int votes = filtered(bank, LATER_ACROSS, lobes + lobe, tent, tent, GRID_REACH);
        for (int y = -GRID_REACH; y <= GRID_REACH; y += 4)
            for (int x = -GRID_REACH; x <= GRID_REACH; x += 4)
                bank->reads[bank->read_count++] = offset_of(bank->spacing, votes, x, y);
    }
    add_descriptor(bank, first_read, true);
}

void bank_plan_paper(Bank *bank) {
    bank->clips_gabors = true;
    add_haar(bank);
    add_hog(bank);
    add_edges(bank);
    for (int sigma = 2; sigma <= 6; sigma++)
        for (int stretch = 0; stretch < 3; stretch++)
            for (int degrees = 0; degrees <= 90; degrees += 30)
                add_gabors(bank, sigma, sigma * (2 + stretch / 4.), degrees, GABOR_ANGLES);
    add_sift(bank);
    add_star(bank, BRIGHTNESS, RADII(1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
}

/* ---- Fewer features, which do better ---- */

static Pair smooth_gradient(Bank *bank, int margin) {
    const Kernel1D bell = gaussian(1, 3);
    return gradient(bank, times_offset(bell), bell, margin);
}

static int blurred(Bank *bank, int plane, int margin) {
    return filtered(bank, FIRST_ACROSS, plane, gaussian(1.2, 3), gaussian(1.2, 3), margin);
}

void bank_plan_accurate(Bank *bank) {
    add_star(bank, BRIGHTNESS, RADII(1, 2));
    add_star(bank, blurred(bank, BRIGHTNESS, 13), RADII(3, 5, 7, 10, 13));
    const Pair slopes = smooth_gradient(bank, 6);
    add_star(bank, related(bank, RELATE_MAGNITUDE, slopes, 6), RADII(2, 5));
    const int lobes = related(bank, RELATE_LOBES, slopes, 6);
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
        add_feature(
            bank, filtered(bank, LATER_ACROSS, lobes + lobe, gaussian(2.5, 6), gaussian(2.5, 6), 0),
            0, 0);
    for (int sigma = 2; sigma <= 6; sigma += 2)
        for (int degrees = 15; degrees < 90; degrees += 30)
            add_gabors(bank, sigma, 2.25 * sigma, degrees, 2);
    for (int colour = 1; colour < bank->channels; colour++)
        add_star(bank, colour, RADII(2, 6));
}

void bank_plan_fast(Bank *bank) {
    add_star(bank, BRIGHTNESS, RADII(1));
    add_star(bank, blurred(bank, BRIGHTNESS, 9), RADII(2, 4, 6, 9));
    add_star(bank, related(bank, RELATE_MAGNITUDE, smooth_gradient(bank, 3), 3), RADII(3));
    for (int colour = 1; colour < bank->channels; colour++)
        add_star(bank, colour, RADII(3));
}
