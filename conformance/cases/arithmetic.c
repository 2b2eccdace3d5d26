/* The dialect's arithmetic, a case for each primitive. */
#include <string.h>

#include "core/memory.h"
#include "device/grid.h"
#include "harness/check.h"
#include "kernels/primitive.h"
#include "reference/layers.h"

enum {
    COUNT = 512
};

/* An ULP is at most twice the roundoff. */
#define ULP (2 * ROUNDING)

static tc_status apply(Check *check, int primitive, const void *a, const void *b, const void *c,
                       float **found) {
    const Slice output = check_output(check, COUNT);
    const primitive_args args = {.primitive = primitive, .count = COUNT};
    const Grid grid = {.variant = primitive_kernel.variants, .groups = 3};
    LAUNCH(&check->sequence, primitive, grid, args, .a = check_input_words(check, a, COUNT),
           .b = check_input_words(check, b, COUNT), .c = check_input_words(check, c, COUNT),
           .output = output);
    return check_read(check, output, COUNT, found);
}

/* ---- Floats ---- */

static double float_result(int primitive, double a, double b, double c) {
    const double results[] = {[TEST_vf_add] = a + b,
                              [TEST_vf_sub] = a - b,
                              [TEST_vf_mul] = a * b,
                              [TEST_vf_div] = a / b,
                              [TEST_vf_madd] = a * b + c,
                              [TEST_vf_sqrt] = sqrt(a),
                              [TEST_vf_min] = fmin(a, b),
                              [TEST_vf_max] = fmax(a, b),
                              [TEST_vf_abs] = fabs(a),
                              [TEST_vf_less] = a < b ? c : -1,
                              [TEST_vf_equal] = a == b ? c : -1,
                              [TEST_vf_exp] = exp(fmin(fmax(a, -87), 88)),
                              [TEST_vf_log] = log(a),
                              [TEST_vf_tanh] = tanh(a)};
    return results[primitive];
}

/* OpenCL's bounds for division and roots, and the dialect's for its own functions. */
static Expected float_bound(int primitive) {
    const Expected bounds[] = {
        [TEST_vf_add] = {.relative = ROUNDING},      [TEST_vf_sub] = {.relative = ROUNDING},
        [TEST_vf_mul] = {.relative = ROUNDING},      [TEST_vf_div] = {.relative = 2.5 * ULP},
        [TEST_vf_madd] = {.relative = 2 * ROUNDING}, [TEST_vf_sqrt] = {.relative = 3 * ULP},
        [TEST_vf_exp] = {.relative = 3 * ULP},       [TEST_vf_log] = {.relative = 6 * ULP},
        [TEST_vf_tanh] = {.absolute = 0x1p-21}};
    return bounds[primitive];
}

static double *operands(Check *check, bool is_positive) {
    double *values = check_uniform(check, COUNT, is_positive ? 0.5F : -2, 2);
    const double *powers = check_whole(check, COUNT, -12, 7);
    for (int i = 0; i < COUNT; i++)
        values[i] = ldexp(values[i] == 0 ? 1 : values[i], i % 2 ? 0 : (int)powers[i]);
    return values;
}

static tc_status check_floats_case(Check *check, int primitive) {
    const double *a = operands(check, primitive == TEST_vf_sqrt || primitive == TEST_vf_log);
    double *b = operands(check, false);
    const double *c = operands(check, false);
    double *values = check_zeros(check, COUNT);
    double *scales = check_zeros(check, COUNT);
    for (int i = 0; i < COUNT; i++) {
        b[i] = i % 5 ? b[i] : a[i];
        values[i] = float_result(primitive, a[i], b[i], c[i]);
        scales[i] = primitive == TEST_vf_madd ? fabs(a[i] * b[i]) + fabs(c[i]) : fabs(values[i]);
    }
    float *found;
    TRY(apply(check, primitive, check_floats(check, a, COUNT), check_floats(check, b, COUNT),
              check_floats(check, c, COUNT), &found));
    Expected expected = float_bound(primitive);
    expected.values = values;
    expected.scales = scales;
    return check_compare("result", found, COUNT, expected);
}

/* ---- Integers ---- */

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Quarters, so that every fourth is an exact half. */
static float quarters(uint32_t word) {
    return (float)((int)(word % 4001) - 2000) / 4;
}

static uint32_t dot(uint32_t sum, uint32_t a, uint32_t b, int bits, bool a_is_signed) {
    const int64_t range = 1 << bits;
    for (int shift = 0; shift < 32; shift += bits) {
        const int64_t left = (a >> shift) % range;
        const int64_t right = (b >> shift) % range;
        sum += (uint32_t)((left - (a_is_signed && left >= range / 2) * range) *
                          (right - (right >= range / 2) * range));
    }
    return sum;
}

/* Normal half floats, from 1/4 to 32768. */
static uint32_t some_half(uint32_t word) {
    return (word & 0x83ff) | (13 + (word >> 16) % 17) << 10;
}

static float value_of_half(uint32_t half) {
    return ldexpf((float)(1024 + (half & 0x3ff)), (int)(half >> 10 & 31) - 25) *
           (half >> 15 ? -1.F : 1.F);
}

/* A half float, or a quarter, half or three quarters of the way to the next. */
static float near_half(uint32_t word) {
    const uint32_t half = some_half(word);
    return value_of_half(half) +
           (value_of_half(half + 1) - value_of_half(half)) * (float)(word >> 30) / 4;
}

static uint32_t integer_result(int primitive, uint32_t a, uint32_t b, uint32_t c, int index,
                               const Traits *traits) {
    const uint32_t half = some_half(b);
    const uint32_t results[] = {
        [TEST_vf_from_int] = bits_of((float)(int32_t)a),
        [TEST_vf_random] = bits_of((float)reference_random(TEST_KEY, a)),
        [TEST_vi_add] = a + b,
        [TEST_vi_sub] = a - b,
        [TEST_vi_mul] = a * b,
        [TEST_vi_and] = a & b,
        [TEST_vi_xor] = a ^ b,
        [TEST_vi_shift_left] = a << TEST_SHIFT,
        [TEST_vi_shift_right] = a >> TEST_SHIFT,
        [TEST_vi_less] = (int32_t)a < (int32_t)b ? c : UINT32_MAX,
        [TEST_vi_round] = (uint32_t)lrintf(quarters(b)),
        [TEST_vi_max] = (int32_t)a < (int32_t)b ? b : a,
        [TEST_vi_dot_bytes] = dot(c, a, b, 8, traits->bytes == BYTES_SIGNED),
        [TEST_vi_dot_pairs] = dot(c, a, b, 16, true),
        [TEST_vi_dot_pair] = dot(c, TEST_PAIR, b, 16, true),
        [TEST_vi_half_of] = half + (b >> 30 == 3 || (b >> 30 == 2 && half % 2)),
        [TEST_vf_from_half] = bits_of(value_of_half(half)),
        [TEST_vi_lane] = index % traits->lanes};
    return results[primitive];
}

static tc_status check_integers_case(Check *check, int primitive) {
    static const uint32_t EXTREMES[] = {0,          1,          INT32_MAX,  0x80000000U,
                                        UINT32_MAX, 0x7f7f7f7f, 0x81818181U};
    const size_t extremes = COUNT_OF(EXTREMES);
    uint32_t a[COUNT];
    uint32_t b[COUNT];
    uint32_t c[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        const bool is_extreme = i < extremes * extremes;
        a[i] = is_extreme ? EXTREMES[i / extremes] : random_word(&check->random);
        b[i] = is_extreme ? EXTREMES[i % extremes] : random_word(&check->random);
        c[i] = random_word(&check->random);
        if (primitive == TEST_vi_round)
            a[i] = bits_of(quarters(b[i]));
        else if (primitive == TEST_vi_half_of)
            a[i] = bits_of(near_half(b[i]));
        else if (primitive == TEST_vf_from_half)
            a[i] = some_half(b[i]) << 16 | c[i] >> 16;
    }
    float *found;
    TRY(apply(check, primitive, a, b, c, &found));
    for (int i = 0; i < COUNT; i++) {
        const uint32_t expected =
            integer_result(primitive, a[i], b[i], c[i], i, &check->device->traits);
        if (bits_of(found[i]) != expected)
            return FAIL(TC_BAD_DATA, "result[%d] is %#x, and should be %#x", i, bits_of(found[i]),
                        expected);
    }
    return TC_OK;
}

static tc_status run(Check *check, const void *shape) {
    const int primitive = *(const int *)shape;
    check_describe(check, "%d values", COUNT);
    return primitive <= TEST_vf_tanh ? check_floats_case(check, primitive)
                                     : check_integers_case(check, primitive);
}

#define PRIMITIVE_CASE(name) {#name, run, &(const int){TEST_##name}, sizeof(int), 1, 1, false},
const Case ARITHMETIC_CASES[] = {ARITHMETIC_PRIMITIVES(PRIMITIVE_CASE){0}};
