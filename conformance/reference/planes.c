#include "reference/planes.h"

#include <complex.h>
#include <math.h>

static int mirrored(int index, int size) {
    const int turn = (index % (2 * size) + 2 * size) % (2 * size);
    return turn < size ? turn : 2 * size - 1 - turn;
}

double reference_pixel(Field field, int x, int y) {
    return field.values[(size_t)mirrored(y, field.height) * field.width + mirrored(x, field.width)];
}

double reference_filtered(Field field, const double *across, int columns, const double *down,
                          int rows, int x, int y) {
    double sum = 0;
    for (int j = 0; j < rows; j++)
        for (int i = 0; i < columns; i++)
            sum += across[i] * down[j] *
                   reference_pixel(field, x + i - (columns - 1) / 2, y + j - (rows - 1) / 2);
    return sum;
}

static Field new_field(Arena *arena, int width, int height) {
    return (Field){ARENA_NEW(arena, double, (size_t)width *height), width, height};
}

Field reference_halved(Arena *arena, Field field, bool takes_greatest) {
    const Field half = new_field(arena, (field.width + 1) / 2, (field.height + 1) / 2);
    for (int i = 0; i < half.width * half.height; i++) {
        half.values[i] = takes_greatest ? -INFINITY : 0;
        for (int corner = 0; corner < 4; corner++) {
            const double value = reference_pixel(field, i % half.width * 2 + corner % 2,
                                                 i / half.width * 2 + corner / 2);
            half.values[i] =
                takes_greatest ? fmax(half.values[i], value) : half.values[i] + value / 4;
        }
    }
    return half;
}

Field reference_doubled(Arena *arena, Field field, int times, int width, int height) {
    const Field large = new_field(arena, width, height);
    for (int i = 0; i < width * height; i++)
        large.values[i] = reference_pixel(field, i % width >> times, i / width >> times);
    return large;
}

double reference_gabor(Field field, int sigma, double wavelength, double degrees, bool clips, int x,
                       int y) {
    const double complex pace = 2 * M_PI / wavelength * cexp(I * degrees * M_PI / 180);
    double even = 0;
    double odd = 0;
    for (int v = -3 * sigma; v <= 3 * sigma; v++)
        for (int u = -3 * sigma; u <= 3 * sigma; u++) {
            const double value =
                reference_pixel(field, x + u, y + v) * exp(-(u * u + v * v) / (2. * sigma * sigma));
            const double phase = u * creal(pace) + v * cimag(pace);
            even += value * cos(phase);
            odd -= value * sin(phase); /* the cosine, a quarter turn on */
        }
    return clips ? hypot(fmin(fmax(even, 0), 1), fmin(fmax(odd, 0), 1)) : hypot(even, odd);
}

double reference_lobe(double across, double down, int lobe) {
    return hypot(across, down) * pow(fmax(cos(atan2(down, across) - lobe * M_PI / 4), 0), 9);
}

double reference_bin(double across, double down, int bin) {
    const double degrees_apart = remainder(atan2(down, across) * 180 / M_PI - (10 + 20 * bin), 180);
    return hypot(across, down) * fmax(1 - fabs(degrees_apart) / 20, 0);
}

static double length_of(const double *values, int count) {
    double length = 0;
    for (int i = 0; i < count; i++)
        length = hypot(length, values[i]);
    return length;
}

void reference_descriptor(double *values, int count, double shortest) {
    double length = length_of(values, count);
    if (length <= shortest)
        return;
    for (int i = 0; i < count; i++)
        values[i] = fmin(values[i] / length, 0.2);
    length = length_of(values, count);
    for (int i = 0; i < count; i++)
        values[i] /= length;
}

double *reference_star(Field field, int radius, int x, int y, double *out) {
    for (int direction = 0; direction < 9; direction++)
        for (int r = 1; r <= (direction == 4 ? 1 : radius); r++)
            *out++ =
                reference_pixel(field, x + r * (direction % 3 - 1), y + r * (direction / 3 - 1));
    return out;
}

/* ---- The original's features ---- */

static double *haar(Field field, int x, int y, double *out) {
    double total = 1e-5;
    out[0] = out[1] = 0;
    for (int v = -7; v <= 8; v++)
        for (int u = -7; u <= 8; u++) {
            const double value = reference_pixel(field, x + u, y + v);
            total += value;
            out[0] += u > 0 ? value : -value;
            out[1] += v > 0 ? value : -value;
        }
    out[0] /= total;
    out[1] /= total;
    return out + 2;
}

static double cell_weight(int place, int cell) {
    return fmax(1 - fabs(place - (cell ? 11.5 : 3.5)) / 8, 0);
}

static double *hog(Field field, int x, int y, double *out) {
    for (int i = 0; i < 36; i++) {
        out[i] = 0;
        for (int v = 0; v < 15; v++)
            for (int u = 0; u < 15; u++) {
                const int px = x + u - 7;
                const int py = y + v - 7;
                out[i] +=
                    cell_weight(u, i / 9 % 2) * cell_weight(v, i / 18) *
                    reference_bin(
                        reference_pixel(field, px + 1, py) - reference_pixel(field, px - 1, py),
                        reference_pixel(field, px, py + 1) - reference_pixel(field, px, py - 1),
                        i % 9);
            }
    }
    reference_descriptor(out, 36, 1e-6);
    return out + 36;
}

static double *edges(Field field, int x, int y, double *out) {
    double bell[7];
    double slope[7];
    for (int u = -3; u <= 3; u++)
        slope[u + 3] = u * (bell[u + 3] = exp(-u * u / 2.));
    const double norm = length_of(bell, 7) * length_of(slope, 7);
    for (int v = -3; v <= 3; v++)
        for (int u = -3; u <= 3; u++)
            *out++ = hypot(reference_filtered(field, slope, 7, bell, 7, x + u, y + v),
                           reference_filtered(field, bell, 7, slope, 7, x + u, y + v)) /
                     norm;
    return out;
}

static double *gabors(Field field, int x, int y, double *out) {
    static const int angles[] = {0, 180, 30, -30, 210, 150, 60, -60, 240, 120, 90, 270};
    for (int sigma = 2; sigma <= 6; sigma++)
        for (int stretch = 0; stretch < 3; stretch++)
            for (int i = 0; i < 12; i++)
                *out++ = reference_gabor(field, sigma, sigma * (2 + 0.25 * stretch), angles[i],
                                         true, x, y);
    return out;
}

static void unit_gaussian(double *taps, int radius) {
    double sum = 0;
    for (int u = -radius; u <= radius; u++)
        sum += taps[u + radius] = exp(-u * u / 2.);
    for (int i = 0; i <= 2 * radius; i++)
        taps[i] /= sum;
}

static double *sift(Field field, double brightest, int x, int y, double *out) {
    enum {
        REACH = 12,
        SIDE = 2 * REACH + 1
    };
    static const double tent[8] = {1, 3, 5, 7, 7, 5, 3, 1};
    double blur[7];
    double bell[5];
    unit_gaussian(blur, 3);
    unit_gaussian(bell, 2);
    double values[SIDE * SIDE];
    const Field blurred = {values, SIDE, SIDE};
    for (int i = 0; i < SIDE * SIDE; i++)
        values[i] = reference_filtered(field, blur, 7, blur, 7, x + i % SIDE - REACH,
                                       y + i / SIDE - REACH) /
                    brightest;
    const double outer = bell[1] - bell[0];
    const double inner = (bell[2] - bell[0]) / 2;
    const double norm = outer + inner;
    const double slope[5] = {-outer / norm, -inner / norm, 0, inner / norm, outer / norm};

    for (int i = 0; i < 128; i++)
        out[i] = 0;
    for (int cell = 0; cell < 16; cell++)
        for (int place = 0; place < 64; place++) {
            const int px = REACH - 9 + cell % 4 * 4 + place % 8;
            const int py = REACH - 9 + cell / 4 * 4 + place / 8;
            const double across = reference_filtered(blurred, slope, 5, bell, 5, px, py);
            const double down = reference_filtered(blurred, bell, 5, slope, 5, px, py);
            for (int lobe = 0; lobe < 8; lobe++)
                out[lobe * 16 + cell] +=
                    tent[place % 8] * tent[place / 8] / 64 * reference_lobe(across, down, lobe);
        }
    reference_descriptor(out, 128, 1);
    return out + 128;
}

void reference_features(Field field, double brightest, int x, int y, double *out) {
    out = edges(field, x, y, hog(field, x, y, haar(field, x, y, out)));
    reference_star(field, 10, x, y, sift(field, brightest, x, y, gabors(field, x, y, out)));
}
