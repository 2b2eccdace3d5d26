/* The dialect's loads, stores, barrier and reductions. Buffers end where the data does, so that a
 * memory checker sees any access past it. */
#include <string.h>

#include "harness/check.h"
#include "kernels/primitive.h"

enum {
    VECTORS = 21
};

static const int OFFSETS[] = {0, 1, 3};
static const int ONCE[] = {0};

static void apply(Check *check, primitive_args args, Slice a, Slice b, Slice output) {
    const Grid grid = {primitive_kernel.variants, 1, args.count};
    LAUNCH(&check->sequence, primitive, grid, args, .a = a, .b = b, .output = output);
}

static tc_status take_first(Check *check, int primitive, int offset) {
    const int lanes = check->device->traits.lanes;
    for (int first = -1; first <= lanes + 1; first++) {
        check_describe(check, "%d lanes from offset %d", first, offset);
        const int count = first < 0 ? 0 : first > lanes ? lanes : first;
        const double *source = check_uniform(check, 4 + offset + count, 1, 2);
        double *expected = check_zeros(check, lanes);
        for (int lane = 0; lane < count; lane++)
            expected[lane] = source[4 + offset + lane];
        const Slice output = check_output(check, lanes);
        apply(check, (primitive_args){primitive, lanes, first, 0},
              slice_after(check_input(check, source, 4 + offset + count), 4 + offset), (Slice){0},
              output);
        TRY(check_expect(check, "vector", output, lanes, (Expected){.values = expected}));
    }
    return TC_OK;
}

static tc_status load_first(Check *check, const void *offset) {
    return take_first(check, TEST_vf_load_first, *(const int *)offset);
}

static tc_status copy_first(Check *check, const void *offset) {
    return take_first(check, TEST_vf_copy_first, *(const int *)offset);
}

static const int BYTES[] = {1};
static const int SHORTS[] = {2};
static const int WORDS[] = {4};

/* Stores that keep the low bytes of each lane, or all of them. */
static tc_status store_low(Check *check, const void *shape) {
    const size_t kept = *(const int *)shape;
    const int count = VECTORS * check->device->traits.lanes;
    check_describe(check, "%zu bytes of each lane", kept);
    uint32_t *words = ARENA_NEW(&check->arena, uint32_t, count);
    for (int i = 0; i < count; i++)
        words[i] = random_word(&check->random);
    const int primitive = kept == 1   ? TEST_vi_store_bytes
                          : kept == 2 ? TEST_vi_store_shorts
                                      : TEST_vf_stream;
    const Slice output = check_output(check, count * kept / 4);
    apply(check, (primitive_args){.primitive = primitive, .count = count},
          check_input_words(check, words, count), (Slice){0}, output);
    float *found;
    TRY(check_read(check, output, count * kept / 4, &found));
    for (int i = 0; i < count; i++)
        if (memcmp((const char *)found + i * kept, &words[i], kept) != 0)
            return FAIL(TC_BAD_DATA, "lane %d was not stored", i);
    return TC_OK;
}

static tc_status store_first(Check *check, const void *shape) {
    const int offset = *(const int *)shape;
    const int lanes = check->device->traits.lanes;
    const double *source = check_uniform(check, lanes, 1, 2);
    const Slice input = check_input(check, source, lanes);
    for (int first = -1; first <= lanes + 1; first++) {
        check_describe(check, "%d lanes to offset %d", first, offset);
        const int floats = offset + lanes + 1;
        double *expected = check_filled(check, floats, NAN);
        for (int lane = 0; lane < first && lane < lanes; lane++)
            expected[offset + lane] = source[lane];
        const Slice output = check_output(check, floats);
        apply(check, (primitive_args){TEST_vf_store_first, lanes, first, 0}, input, (Slice){0},
              slice_after(output, offset));
        TRY(check_expect(check, "memory", output, floats, (Expected){.values = expected}));
    }
    return TC_OK;
}

static tc_status gather(Check *check, const void *shape) {
    const int offset = *(const int *)shape;
    const int count = VECTORS * check->device->traits.lanes;
    check_describe(check, "indices from %d", -offset);
    const double *table = check_uniform(check, 101, -1, 1);
    const double *indices = check_whole(check, count, -offset, 100 - offset);
    double *expected = check_zeros(check, count);
    for (int i = 0; i < count; i++)
        expected[i] = table[offset + (int)indices[i]];
    const Slice output = check_output(check, count);
    apply(check, (primitive_args){.primitive = TEST_vf_gather, .count = count},
          slice_after(check_input(check, table, 101), offset), check_input(check, indices, count),
          output);
    return check_expect(check, "gathered", output, count, (Expected){.values = expected});
}

static tc_status load_columns(Check *check, const void *shape) {
    const int offset = *(const int *)shape;
    const size_t lanes = check->device->traits.lanes;
    const int pitch = 8 + offset;
    check_describe(check, "pitch %d from offset %d", pitch, offset);
    const size_t floats = offset + (lanes - 1) * pitch + 4;
    const double *rows = check_uniform(check, floats, -1, 1);
    double *expected = check_zeros(check, 4 * lanes);
    for (size_t i = 0; i < 4 * lanes; i++)
        expected[i] = rows[offset + i % lanes * pitch + i / lanes];
    const Slice output = check_output(check, 4 * lanes);
    apply(check, (primitive_args){TEST_vf_load_columns, (int)lanes, 0, pitch},
          slice_after(check_input(check, rows, floats), offset), (Slice){0}, output);
    return check_expect(check, "columns", output, 4 * lanes, (Expected){.values = expected});
}

/* The kernel reads a bunch as the digits of a number, or adds its last to a mirrored vector. */
static tc_status share(Check *check, int primitive) {
    const Traits *traits = &check->device->traits;
    const int count = VECTORS * traits->lanes;
    check_describe(check, "%d vectors", VECTORS);
    const double *digits = check_whole(check, count, 0, 9);
    double *expected = check_zeros(check, count);
    for (int i = 0; i < count; i++) {
        const int lane = i % traits->lanes;
        const int mirror = count - traits->lanes - (i - lane);
        for (int b = 0; b < traits->bunch; b++)
            expected[i] = 10 * expected[i] + digits[i - lane + b];
        if (primitive == TEST_group_barrier)
            expected[i] = digits[mirror + lane] + digits[mirror + traits->bunch - 1];
    }
    const Slice output = check_output(check, count);
    apply(check, (primitive_args){.primitive = primitive, .count = count},
          check_input(check, digits, count), (Slice){0}, output);
    return check_expect(check, "result", output, count, (Expected){.values = expected});
}

static tc_status bunch(Check *check, const void *shape) {
    (void)shape;
    return share(check, TEST_bunch_load);
}

static tc_status barrier(Check *check, const void *shape) {
    (void)shape;
    return share(check, TEST_group_barrier);
}

static const int SUM[] = {TEST_vf_sum};
static const int LEAST[] = {TEST_vf_least};

static tc_status reduce(Check *check, const void *shape) {
    const int primitive = *(const int *)shape;
    const int lanes = check->device->traits.lanes;
    const int count = VECTORS * lanes;
    check_describe(check, "%d vectors", VECTORS);
    const double *values = check_whole(check, count, -999, 999);
    double *expected = check_filled(check, VECTORS, primitive == TEST_vf_sum ? 0 : INFINITY);
    for (int i = 0; i < count; i++)
        expected[i / lanes] = primitive == TEST_vf_sum ? expected[i / lanes] + values[i]
                                                       : fmin(expected[i / lanes], values[i]);
    const Slice output = check_output(check, VECTORS);
    apply(check, (primitive_args){.primitive = primitive, .count = count},
          check_input(check, values, count), (Slice){0}, output);
    return check_expect(check, "result", output, VECTORS, (Expected){.values = expected});
}

/* In each vector but the last, one lane differs from the others. */
static tc_status all_lanes(Check *check, const void *shape) {
    (void)shape;
    const int lanes = check->device->traits.lanes;
    const int count = (lanes + 1) * lanes;
    check_describe(check, "%d vectors", lanes + 1);
    double *values = check_filled(check, count, 1);
    double *expected = check_zeros(check, lanes + 1);
    for (int lane = 0; lane < lanes; lane++)
        values[lane * lanes + lane] = -1;
    expected[lanes] = 1;
    const Slice output = check_output(check, lanes + 1);
    apply(check, (primitive_args){.primitive = TEST_vm_all, .count = count},
          check_input(check, values, count), (Slice){0}, output);
    return check_expect(check, "result", output, lanes + 1, (Expected){.values = expected});
}

const Case MEMORY_CASES[] = {CASE("vf_copy_first", copy_first, ONCE, 1),
                             CASE("vf_stream", store_low, WORDS, 1),
                             CASE("vi_store_bytes", store_low, BYTES, 1),
                             CASE("vi_store_shorts", store_low, SHORTS, 1),
                             CASE("vf_sum", reduce, SUM, 1),
                             CASE("vm_all", all_lanes, ONCE, 1),
                             CASE("vf_least", reduce, LEAST, 1),
                             CASE("vf_load_first", load_first, OFFSETS, 2),
                             CASE("vf_store_first", store_first, OFFSETS, 2),
                             CASE("vf_gather", gather, OFFSETS, 3),
                             CASE("vf_load_columns", load_columns, OFFSETS, 3),
                             CASE("bunch_load", bunch, ONCE, 1),
                             CASE("group_barrier", barrier, ONCE, 1),
                             {0}};
