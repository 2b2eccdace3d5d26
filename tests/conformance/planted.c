/* The harness must turn red for each kind of fault that a kernel can have. */
#include <criterion/criterion.h>

#include "harness/suite.h"
#include "kernels/roots.h"
#include "ops/pointwise.h"
#include "support/scratch.h"

enum {
    COUNT = 1031
};

typedef enum Fault {
    NONE,
    LOST_TAIL,
    SHIFTED_BORDER,
    UNWRITTEN,
    NOT_A_NUMBER,
    ONE_OUTLIER,
    ALL_SLIGHTLY_OFF,
    WRITES_BEFORE,
    WRITES_AFTER,
    WRITES_A_GAP,
    CHANGES_INPUT
} Fault;

static void add_copy(Check *check, Slice from, Slice to, int count) {
    const tc_shape shape = {1, 1, count};
    pointwise_add(&check->sequence, (Pointwise){.formula = POINTWISE_COPY}, 1,
                  (Maps){from, map_plain(shape), shape}, (Maps){to, map_plain(shape), shape});
}

/* Copies all but the last value, which is to be left alone. */
static tc_status copy_with(Check *check, const void *shape) {
    const Fault fault = *(const Fault *)shape;
    check_describe(check, "%d values", COUNT);
    double *values = check_uniform(check, COUNT, 1, 2);
    double *sent = check_magnitudes(check, values, COUNT);
    sent[500] = fault == NOT_A_NUMBER ? NAN : sent[500] + (fault == ONE_OUTLIER ? 1e-3 : 0);
    for (int i = 0; fault == ALL_SLIGHTLY_OFF && i < COUNT; i++)
        sent[i] += 1e-5;
    const Slice input = check_input(check, sent, COUNT);
    const Slice output = check_output(check, COUNT);

    if (fault != UNWRITTEN)
        add_copy(check, slice_after(input, fault == SHIFTED_BORDER), output,
                 COUNT - 1 - (fault == LOST_TAIL) + (fault == WRITES_A_GAP));
    if (fault == WRITES_BEFORE || fault == WRITES_AFTER)
        add_copy(check, input, slice_after(output, fault == WRITES_AFTER ? COUNT : (size_t)-1), 1);
    if (fault == CHANGES_INPUT)
        add_copy(check, output, slice_after(input, 7), 1);
    values[COUNT - 1] = NAN;
    return check_expect(check, "copy", output, COUNT, (Expected){values, .relative = 1e-4});
}

/* The kernel needs GROUP_SUM_FLOATS. */
static tc_status sum_in_scratch(Check *check, const void *floats) {
    const Slice counts = check_input_words(check, (int[]){4}, 1);
    const Slice slots = check_input_words(check, (int[]){0}, 1);
    const Slice pool = check_output(check, 1);
    const Grid grid = {roots_kernel.variants, 1, *(const int *)floats};
    const roots_args args = {.rows = 1, .pitch = 1};
    LAUNCH(&check->sequence, roots, grid, args, .counts = counts, .slots = slots, .pool = pool,
           .moments = check_output(check, 2));
    return check_expect(check, "feature", pool, 1, (Expected){.values = &(double){0}});
}

static tc_status run_case(Case test, Trial trial) {
    static Suite suite;
    ASSERT_OK(
        suite_open(&suite, &(tc_device_options){.id = "simd:portable"}, trial, DEPTH_FULL, 42));
    const tc_status status = suite_run(&suite, &test);
    suite_close(&suite);
    return status;
}

static tc_status run_under(Fault fault, Trial trial) {
    return run_case((Case){"planted", copy_with, &fault, sizeof fault, 1, 1, false}, trial);
}

static tc_status run_with(Fault fault) {
    return run_under(fault, (Trial){.guards = true});
}

static tc_status run_with_scratch(int floats) {
    return run_case((Case){"planted", sum_in_scratch, &floats, sizeof floats, 1, 1, false},
                    (Trial){.guards = true});
}

static tc_status compare_one(float found, double expected) {
    return check_compare("y", &found, 1, (Expected){&expected, .relative = ROUNDING});
}

Test(planted, faults_each_turn_the_suite_red) {
    ASSERT_OK(run_with(NONE));
    ASSERT_FAILS(run_with(LOST_TAIL), TC_BAD_DATA,
                 "copy[1029] is nan (never written, or computed from poison)");
    ASSERT_FAILS(run_with(SHIFTED_BORDER), TC_BAD_DATA, "copy[0]");
    ASSERT_FAILS(run_with(UNWRITTEN), TC_BAD_DATA, "never written");
    ASSERT_FAILS(run_with(NOT_A_NUMBER), TC_BAD_DATA, "copy[500] is nan");
    ASSERT_FAILS(run_with(ONE_OUTLIER), TC_BAD_DATA, "copy[500]");
    ASSERT_FAILS(run_with(ALL_SLIGHTLY_OFF), TC_BAD_DATA, "mean squared error");
    ASSERT_FAILS(run_with(WRITES_BEFORE), TC_BAD_DATA, "outside a buffer");
    ASSERT_FAILS(run_with(WRITES_AFTER), TC_BAD_DATA, "outside a buffer");
    ASSERT_FAILS(run_with(WRITES_A_GAP), TC_BAD_DATA, "should be left alone");
    ASSERT_FAILS(run_with(CHANGES_INPUT), TC_BAD_DATA, "input of 4124 bytes was changed");
}

Test(planted, a_write_past_the_scratch_names_its_kernel) {
    ASSERT_OK(run_with_scratch(GROUP_SUM_FLOATS));
    ASSERT_FAILS(run_with_scratch(GROUP_SUM_FLOATS - 1), TC_BAD_DATA, "roots wrote past the 8");
    ASSERT_FAILS(run_with_scratch(0), TC_BAD_DATA, "roots wrote past the 0 floats of scratch");
}

Test(planted, only_the_same_infinity_meets_an_infinity) {
    ASSERT_OK(compare_one(-INFINITY, -INFINITY));
    ASSERT_FAILS(compare_one(42, -INFINITY), TC_BAD_DATA, "y[0] is 42, and should be -inf");
    ASSERT_FAILS(compare_one(INFINITY, -INFINITY), TC_BAD_DATA, "y[0] is inf");
    ASSERT_FAILS(compare_one(NAN, INFINITY), TC_BAD_DATA, "y[0] is nan");
    ASSERT_FAILS(compare_one(INFINITY, 42), TC_BAD_DATA, "y[0] is inf");
}

Test(planted, a_failure_says_how_to_repeat_it) {
    ASSERT_FAILS(run_with(UNWRITTEN), TC_BAD_DATA, "1031 values: copy[0]");
    ASSERT_CONTAINS(tc_error_message(), "--case planted --device simd:portable --seed 42");
    const Trial small = {.lanes = 32, .most_gangs = 3, .scratch_floats = 8000};
    ASSERT_FAILS(run_under(UNWRITTEN, small), TC_BAD_DATA,
                 "--lanes 32 --gangs 3 --local-memory 32000 --seed 42");
}
