/* Area averaging and windows. */
#include <math.h>
#include <pthread.h>

#include "core/random.h"
#include "make.h"

TestSuite(fit, .init = scratch_enter, .fini = scratch_leave);

static double overlap(int source, int target, double scale) {
    return fmax(0, fmin(source + 1, (target + 1) * scale) - fmax(source, target * scale)) / scale;
}

static double textbook_mean(const tc_pixels *pixels, const tc_fit *fit, int index) {
    static const double luma[] = {0.299, 0.587, 0.114};
    const int channel = index % fit->channels;
    const int column = index / fit->channels % fit->width;
    const int row = index / fit->channels / fit->width;
    double mean = 0;
    for (int y = 0; y < pixels->height; y++) {
        const double down = overlap(y, row, (double)pixels->height / fit->height);
        for (int i = 0; down > 0 && i < pixels->width * pixels->channels; i++) {
            const double share = fit->channels == 1 ? luma[i % 3] : i % 3 == channel;
            mean += down *
                    overlap(i / pixels->channels, column, (double)pixels->width / fit->width) *
                    (pixels->channels == 1 ? 1 : share) *
                    ((const uint8_t *)pixels->samples)[y * pixels->width * pixels->channels + i];
        }
    }
    return mean / 255;
}

Test(fit, matches_the_definition_at_awkward_sizes_and_in_every_depth) {
    static const int sizes[][4] = {{1, 1, 3, 2},   {7, 5, 7, 5},    {67, 43, 9, 11},
                                   {5, 3, 13, 8},  {64, 32, 8, 4},  {3, 1400, 2, 2},
                                   {131, 9, 1, 1}, {2, 700, 1, 300}};
    static uint8_t bytes[3 * 4200];
    static uint16_t shorts[3 * 4200];
    Random random;
    random_seed(&random, 1);
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)(random_word(&random) | (i % 2 ? 0xc0 : 0));
        shorts[i] = (uint16_t)(257 * bytes[i]);
    }
    for (size_t i = 0; i < 4 * sizeof sizes / sizeof *sizes; i++) {
        const int *size = sizes[i / 4];
        tc_pixels pixels = {bytes, TC_SAMPLE_UINT8, size[0], size[1], .channels = i & 1 ? 3 : 1};
        const tc_fit fit = {size[2], size[3], .channels = i & 2 ? 3 : 1};
        float from_bytes[900] = {0};
        float from_shorts[900] = {0};
        ASSERT_OK(tc_pixels_fit(&pixels, &fit, from_bytes));
        for (int k = 0; k < fit.width * fit.height * fit.channels; k++)
            if (!(fabs(from_bytes[k] - textbook_mean(&pixels, &fit, k)) < 1e-7))
                cr_assert_fail("case %zu, value %d", i, k);
        pixels.samples = shorts;
        pixels.type = TC_SAMPLE_UINT16;
        ASSERT_OK(tc_pixels_fit(&pixels, &fit, from_shorts));
        cr_assert_arr_eq(from_bytes, from_shorts, sizeof from_bytes);
    }
}

Test(fit, clips_to_the_window_before_it_averages) {
    const int16_t units[] = {-1000, 3000, 0, 50, 50, 0};
    const tc_pixels pixels = {units, TC_SAMPLE_INT16, 2, 2, 1, .row_bytes = 3 * sizeof *units};
    float values[2];
    ASSERT_OK(tc_pixels_fit(&pixels, &(tc_fit){1, 2, 1, {0, 200}}, values));
    cr_assert(values[0] == 0.5F && values[1] == 0.25F);
    ASSERT_FAILS(tc_pixels_fit(&pixels, &(tc_fit){1, 2, 1, {5, 5}}, values), TC_INVALID, "window");
}

static const tc_fit SMALL = {7, 5, .channels = 1};

static void fit_16_bit_png(double scale, int divisor, float values[35]) {
    uint16_t pixels[PIXELS];
    for (int i = 0; i < PIXELS; i++) {
        const int level = shade(i % WIDTH, i / WIDTH, 0) / divisor;
        pixels[i] = (uint16_t)lround(scale * level);
    }
    const tc_canvas canvas = {TC_PIXEL_GREY16, .width = WIDTH, .height = HEIGHT};
    ASSERT_OK(tc_picture_write("deep.png", &canvas, pixels));
    ASSERT_OK(tc_picture_load("deep.png", &SMALL, values, NULL));
}

Test(fit, a_film_is_the_same_in_8_12_and_16_bits) {
    float plain[35];
    float deep[35];
    make_png("plain.png");
    ASSERT_OK(tc_picture_load("plain.png", &SMALL, plain, NULL));
    fit_16_bit_png(257, 1, deep);
    cr_assert_arr_eq(plain, deep, sizeof plain);
    fit_16_bit_png(4095.0 / 255, 1, deep);
    for (int i = 0; i < 35; i++)
        cr_assert_float_eq(plain[i], deep[i], 0.5 / 4095);
}

Test(fit, a_dark_16_bit_copy_of_an_8_bit_picture_stays_dark) {
    float values[35];
    fit_16_bit_png(257, 16, values);
    cr_assert_float_eq(values[34], 10.0 / 255, 1.0 / 255);
}

static void *load_often(void *values) {
    for (int i = 0; i < 50; i++)
        if (tc_picture_load("film.jpg", &SMALL, values, NULL) != TC_OK)
            return NULL;
    return values;
}

Test(fit, threads_get_the_same_values) {
    uint8_t pixels[PIXELS];
    fill_shades(pixels, 1);
    make_jpeg("film.jpg", pixels, WIDTH, HEIGHT, 3);
    float values[4][35];
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, load_often, values[i]), 0);
    cr_assert(load_often(values[3]));
    for (int i = 0; i < 3; i++) {
        void *result;
        pthread_join(threads[i], &result);
        cr_assert(result);
        cr_assert_arr_eq(values[i], values[3], sizeof values[i]);
    }
}

static tc_window window_of_floats(float least, float greatest) {
    Bytes npy = start_npy("<f4", "1, 4");
    put(&npy, (float[]){greatest, NAN, least, INFINITY}, 4 * sizeof(float));
    save("floats.npy", &npy);
    tc_picture *picture = open_picture("floats.npy");
    tc_window window;
    ASSERT_OK(tc_picture_window(picture, (tc_window){0}, &window));
    tc_picture_close(picture);
    return window;
}

Test(fit, floats_get_the_least_usual_white_that_holds_their_finite_values) {
    /* The least and greatest values, then black and white. */
    static const float cases[][4] = {
        {0, 0, 0, 1},         {0.1F, 0.2F, 0, 1},   {0, 1.5F, 0, 1},      {0, 1.51F, 0, 255},
        {3, 255, 0, 255},     {3, 255.5F, 0, 1023}, {3, 4095, 0, 4095},   {3, 4096, 0, 16383},
        {3, 65535, 0, 65535}, {3, 65536, 3, 65536}, {-2, 0.5F, -2, 0.5F}, {-2, -2, -2, 0},
        {1e6F, 1e6F, 0, 1e6F}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const tc_window window = window_of_floats(cases[i][0], cases[i][1]);
        cr_assert(window.black == cases[i][2] && window.white == cases[i][3],
                  "case %zu gives %g to %g", i, window.black, window.white);
    }
}

Test(fit, a_pixel_that_is_not_a_number_is_refused) {
    Bytes npy = start_npy("<f4", "2, 2");
    put(&npy, (float[]){0, 1, 0.5F, NAN}, 4 * sizeof(float));
    save("hole.npy", &npy);
    ASSERT_FAILS(tc_picture_load("hole.npy", &SMALL, (float[35]){0}, NULL), TC_BAD_DATA,
                 "hole.npy: a pixel is NaN or infinite, in row 1");
}
