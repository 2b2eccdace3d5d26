/* Filtering, resampling, and the kernels of the filter bank. */
#include "ops/planes.h"

#include "harness/check.h"
#include "reference/planes.h"
#include "tercet/filter.h"

typedef struct PlaneShape {
    tc_planes planes;
    int across, down; /* taps */
} PlaneShape;

static const PlaneShape SHAPES[] = {{{1, 1, 1}, 5, 4},    {{35, 5, 2}, 2, 3},
                                    {{3, 7, 1}, 9, 1},    {{32, 13, 1}, 1, 7},
                                    {{65, 27, 3}, 7, 16}, {{2051, 131, 1}, 3, 5}};

/* For the cases whose reference is slow. */
static const PlaneShape SMALL_SHAPES[] = {
    {{1, 1, 1}, 0, 0}, {{35, 3, 1}, 0, 0}, {{64, 14, 1}, 0, 0}, {{97, 25, 1}, 0, 0}};

static size_t floats_in(tc_planes planes) {
    return (size_t)planes.width * planes.height * planes.count;
}

static Field field_of(double *values, tc_planes planes, int plane) {
    return (Field){values + (size_t)plane * planes.width * planes.height, planes.width,
                   planes.height};
}

static double *describe_and_fill(Check *check, tc_planes planes) {
    check_describe(check, "%d of %d x %d", planes.count, planes.width, planes.height);
    return check_uniform(check, floats_in(planes), 0, 1);
}

static tc_status separable_filter(Check *check, const void *given) {
    const PlaneShape *shape = given;
    const tc_planes planes = shape->planes;
    const size_t count = floats_in(planes);
    double *in = describe_and_fill(check, planes);
    const double *across = check_uniform(check, shape->across, 0, 1);
    const double *down = check_uniform(check, shape->down, 0, 1);
    double *expected = check_zeros(check, count);
    for (int i = 0; i < (int)count; i++)
        expected[i] = reference_filtered(field_of(in, planes, i / planes.width / planes.height),
                                         across, shape->across, down, shape->down, i % planes.width,
                                         i / planes.width % planes.height);
    const Slice input = check_input(check, in, count);
    const Slice output = check_output(check, count);
    TRY(check->status);
    tc_filter *filter;
    TRY(tc_filter_create(check->device, planes,
                         (tc_taps){check_floats(check, across, shape->across), shape->across},
                         (tc_taps){check_floats(check, down, shape->down), shape->down}, &filter));
    const tc_status status = tc_filter_apply(filter, input.buffer, (tc_buffer *)output.buffer);
    tc_filter_destroy(filter);
    TRY(status);
    return check_expect(
        check, "out", output, count,
        (Expected){expected, .relative = 2 * (shape->across + shape->down) * ROUNDING});
}

static tc_status resample(Check *check, const void *given) {
    const tc_planes planes = ((const PlaneShape *)given)->planes;
    double *in = describe_and_fill(check, planes);
    const Slice input = check_input(check, in, floats_in(planes));
    for (tc_resampling how = TC_HALVE_BY_MEAN; how <= TC_DOUBLE; how++) {
        const tc_planes size = tc_resampled(planes, how);
        const size_t plane_floats = (size_t)size.width * size.height;
        const Slice output = check_output(check, floats_in(size));
        TRY(check->status);
        TRY(tc_resample(planes, how, input.buffer, (tc_buffer *)output.buffer));
        for (int plane = 0; plane < planes.count; plane++) {
            const Field from = field_of(in, planes, plane);
            const Field to =
                how == TC_DOUBLE
                    ? reference_doubled(&check->arena, from, 1, size.width, size.height)
                    : reference_halved(&check->arena, from, how == TC_HALVE_BY_MAX);
            TRY(check_expect(
                check, "out", slice_after(output, plane * plane_floats), plane_floats,
                (Expected){to.values, .relative = how == TC_HALVE_BY_MEAN ? 2 * ROUNDING : 0}));
        }
    }
    return TC_OK;
}

/* The first of `count` planes is a picture with a margin of MARGIN. The others start as poison. */
enum {
    MARGIN = 8
};

typedef struct Stack {
    Field picture;
    Planes planes; /* inside the margin */
    Slice whole;
    double *expected;
    int origin;
} Stack;

/* The picture comes in through a flipped window, which is checked with the rest. */
static Stack open_stack(Check *check, const void *given, int count) {
    const tc_planes size = ((const PlaneShape *)given)->planes;
    const Field flipped = field_of(describe_and_fill(check, size), size, 0);
    const int pitch = round_up(size.width + 2 * MARGIN, 4) + 32;
    const Spacing spacing = {pitch, pitch * (size.height + 2 * MARGIN)};
    const size_t floats = (size_t)count * spacing.stride;
    const Planes wide = {check_output(check, floats), size.width + 2 * MARGIN,
                         size.height + 2 * MARGIN, count, spacing};
    const Stack stack = {field_of(check_zeros(check, floats_in(size)), size, 0),
                         planes_part(wide, MARGIN, MARGIN, size.width, size.height), wide.slice,
                         check_filled(check, floats, NAN), MARGIN * pitch + MARGIN};
    for (int i = 0; i < size.width * size.height; i++)
        stack.picture.values[i] =
            reference_pixel(flipped, size.width - 1 - i % size.width, i / size.width);
    for (int y = 0; y < wide.height; y++)
        for (int x = 0; x < wide.width; x++)
            stack.expected[y * pitch + x] = reference_pixel(stack.picture, x - MARGIN, y - MARGIN);
    const Slice input = check_input(check, flipped.values, floats_in(size));
    planes_add_window(&check->sequence, planes_plain(input, size.width, size.height, 1),
                      (Window){-MARGIN, -MARGIN, size.width, size.height, .flips = true},
                      planes_range(wide, 0, 1));
    return stack;
}

static double *expected_at(const Stack *stack, int plane, int x, int y) {
    return &stack->expected[stack->origin + plane * stack->planes.spacing.stride +
                            y * stack->planes.spacing.pitch + x];
}

static tc_status expect_stack(Check *check, const Stack *stack, double absolute) {
    return check_expect(
        check, "planes", stack->whole, (size_t)stack->planes.count * stack->planes.spacing.stride,
        (Expected){stack->expected, .relative = 8 * ROUNDING, .absolute = absolute});
}

/* Declares x and y. */
#define EACH_PIXEL(stack)                                                                          \
    for (int y = 0; y < (stack).picture.height; y++)                                               \
        for (int x = 0; x < (stack).picture.width; x++)

static Jobs jobs_of(Check *check, const void *table, size_t bytes, int count, int more) {
    return (Jobs){check_input_words(check, table, bytes / sizeof(float)), count, 0, more};
}

static tc_status gabor(Check *check, const void *given) {
    enum {
        SIGMA = 2,
        RADIUS = 3 * SIGMA,
        TAPS = 2 * RADIUS + 1,
        DEGREES = 30,
        WAVELENGTH = 5
    };
    const Stack stack = open_stack(check, given, 3 + GABOR_ANGLES);
    const int pitch = stack.planes.spacing.pitch;
    const int stride = stack.planes.spacing.stride;
    const bool clips = stack.picture.width % 2;
    double taps[4][TAPS];
    for (int i = 0; i < 4 * TAPS; i++) {
        const int wave = i / TAPS;
        const double x = i % TAPS - RADIUS;
        const double pace = 2 * M_PI / WAVELENGTH * (wave < 2 ? cos : sin)(DEGREES * M_PI / 180);
        taps[wave][i % TAPS] = exp(-x * x / (2 * SIGMA * SIGMA)) * (wave % 2 ? sin : cos)(pace * x);
    }
    FilterJob across[2];
    for (int wave = 0; wave < 2; wave++) {
        across[wave] = (FilterJob){-RADIUS * pitch - RADIUS,
                                   (1 + wave) * stride - RADIUS * pitch,
                                   1,
                                   wave * TAPS,
                                   TAPS,
                                   0,
                                   2 * RADIUS};
        for (int y = -RADIUS; y < stack.picture.height + RADIUS; y++)
            for (int x = 0; x < stack.picture.width; x++)
                *expected_at(&stack, 1 + wave, x, y) =
                    reference_filtered(stack.picture, taps[wave], TAPS, &(double){1}, 1, x, y);
    }
    const GaborJob down = {
        across[0].to,
        across[1].to,
        2 * TAPS,
        TAPS,
        {3 * stride, 4 * stride, 5 * stride, clips ? 6 * stride : GABOR_UNWANTED}};
    static const int angles[] = {DEGREES, -DEGREES, 180 + DEGREES, 180 - DEGREES};
    EACH_PIXEL (stack)
        for (int i = 0; i < GABOR_ANGLES - !clips; i++)
            *expected_at(&stack, 3 + i, x, y) =
                reference_gabor(stack.picture, SIGMA, WAVELENGTH, angles[i], clips, x, y);

    const Slice table = check_input(check, (const double *)taps, sizeof taps / sizeof(double));
    planes_add_filters(&check->sequence, jobs_of(check, across, sizeof across, 2, 2 * RADIUS),
                       table, stack.planes, stack.planes);
    planes_add_gabors(&check->sequence, jobs_of(check, &down, sizeof down, 1, 0), table, clips,
                      stack.planes);
    return expect_stack(check, &stack, 2 * TAPS * ROUNDING * 2 * M_PI * SIGMA * SIGMA);
}

static double ring_of(Field field, int x, int y, int radius) {
    return (reference_pixel(field, x - radius, y) + reference_pixel(field, x + radius, y) +
            reference_pixel(field, x, y - radius) + reference_pixel(field, x, y + radius)) /
           4;
}

/* Two variations make planes with both signs, and each relation is then made of them. */
static tc_status vary_and_relate(Check *check, const void *given) {
    enum {
        A = 1,
        B,
        RATIO,
        MAGNITUDE,
        LOBES,
        BINS = LOBES + LOBE_COUNT,
        PLANES = BINS + BIN_COUNT
    };
    static const Variation ways[] = {{2, -1, 0.5F, -0.25F, 0, 0}, {1.5F, -0.75F, -1, 0.5F, 0, 0}};
    const Stack stack = open_stack(check, given, PLANES);
    for (int i = 0; i < 2; i++) {
        planes_add_variation(&check->sequence, stack.planes, ways[i], 0, 0, 0,
                             planes_range(stack.planes, A + i, 1));
        EACH_PIXEL (stack) {
            const double own = reference_pixel(stack.picture, x, y);
            *expected_at(&stack, A + i, x, y) =
                ways[i].offset +
                ways[i].gain * (own + ways[i].fine * (own - ring_of(stack.picture, x, y, 1)) +
                                ways[i].coarse * (own - ring_of(stack.picture, x, y, 2)));
        }
    }
    EACH_PIXEL (stack) {
        const double a = *expected_at(&stack, A, x, y);
        const double b = *expected_at(&stack, B, x, y);
        *expected_at(&stack, RATIO, x, y) = reference_pixel(stack.picture, x + 1, y) /
                                            (reference_pixel(stack.picture, x, y) + 1e-5F);
        *expected_at(&stack, MAGNITUDE, x, y) = hypot(a, b);
        for (int k = 0; k < LOBE_COUNT + BIN_COUNT; k++)
            *expected_at(&stack, LOBES + k, x, y) =
                k < LOBE_COUNT ? reference_lobe(a, b, k) : reference_bin(a, b, k - LOBE_COUNT);
    }
    const int stride = stack.planes.spacing.stride;
    const RelateJob jobs[] = {{RELATE_RATIO, 1, 0, RATIO * stride, 0},
                              {RELATE_MAGNITUDE, A * stride, B * stride, MAGNITUDE * stride, 0},
                              {RELATE_LOBES, A * stride, B * stride, LOBES * stride, 0},
                              {RELATE_BINS, A * stride, B * stride, BINS * stride, 0}};
    planes_add_relations(&check->sequence, jobs_of(check, jobs, sizeof jobs, 4, 0), stack.planes);
    return expect_stack(check, &stack, 1e-5);
}

/* The noise has the size asked for, and a part of a picture gets what the whole would have. */
static tc_status noise(Check *check, const void *given) {
    const Stack stack = open_stack(check, given, 3);
    const int width = stack.picture.width;
    const int height = stack.picture.height;
    const Variation only_noise = {.noise = 1, .key = 7};
    const Planes part =
        planes_part(stack.planes, width / 2, height / 2, width - width / 2, height - height / 2);
    planes_add_variation(&check->sequence, stack.planes, only_noise, 0, 0, width,
                         planes_range(stack.planes, 1, 1));
    planes_add_variation(&check->sequence, part, only_noise, width / 2, height / 2, width,
                         planes_range(part, 2, 1));
    float *found;
    const Spacing spacing = stack.planes.spacing;
    TRY(check_read(check, stack.whole, 3 * (size_t)spacing.stride, &found));
    double sum = 0;
    double squares = 0;
    EACH_PIXEL (stack) {
        const double value = *expected_at(&stack, 1, x, y) =
            found[stack.origin + spacing.stride + y * spacing.pitch + x];
        if (x >= width / 2 && y >= height / 2)
            *expected_at(&stack, 2, x, y) = value;
        sum += value;
        squares += value * value;
    }
    const double count = width * height;
    if (!(fabs(sum) < 6 * sqrt(count) && fabs(squares - count) < 7 * sqrt(count)))
        return FAIL(TC_BAD_DATA, "the noise has mean %g and variance %g", sum / count,
                    squares / count);
    return expect_stack(check, &stack, 0);
}

static tc_status descriptor(Check *check, const void *given) {
    enum {
        COUNT = 30
    };
    const Stack stack = open_stack(check, given, 1 + COUNT);
    int offsets[COUNT];
    for (int k = 0; k < COUNT; k++)
        offsets[k] = (k / 6 - 2) * stack.planes.spacing.pitch + k % 6 - 3;
    const Descriptor job = {check_input_words(check, offsets, COUNT), COUNT,
                            stack.planes.spacing.stride, 2, 1.6F};
    EACH_PIXEL (stack) {
        double values[COUNT];
        for (int k = 0; k < COUNT; k++)
            values[k] = reference_pixel(stack.picture, x + k % 6 - 3, y + k / 6 - 2) / job.unit;
        reference_descriptor(values, COUNT, job.shortest);
        for (int k = 0; k < COUNT; k++)
            *expected_at(&stack, 1 + k, x, y) = values[k];
    }
    planes_add_descriptor(&check->sequence, job, stack.planes);
    return expect_stack(check, &stack, COUNT * ROUNDING);
}

const Case PLANE_CASES[] = {CASE("separable-filter", separable_filter, SHAPES, 3),
                            CASE("resample", resample, SHAPES, 3),
                            CASE("gabor", gabor, SMALL_SHAPES, 2),
                            CASE("vary-and-relate", vary_and_relate, SMALL_SHAPES, 2),
                            CASE("noise", noise, SMALL_SHAPES, 2),
                            CASE("descriptor", descriptor, SMALL_SHAPES, 2),
                            {0}};
