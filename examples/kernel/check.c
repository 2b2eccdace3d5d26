/* Holds swish.cl to a reference in plain C, on every device of the machine. */
#include <math.h>
#include <tercet/check.h>

#include "swish.h"

static tc_status check_swish(tc_check *check, const void *shape) {
    const swish_args args = {.count = *(const int *)shape, .slope = 2};
    tc_check_describe(check, "%d values", args.count);
    const double *x = tc_check_uniform(check, args.count, -8, 8);
    double *y = tc_check_zeros(check, args.count);
    for (int i = 0; i < args.count; i++)
        y[i] = x[i] / (1 + exp(-args.slope * x[i]));

    tc_buffer *input = tc_check_input(check, x, args.count);
    tc_buffer *output = tc_check_output(check, args.count);
    const tc_launch launch = {&swish_kernel, &args, {input, output}, .elements = args.count};
    const tc_status status = tc_kernel_launch(tc_check_device(check), &launch, 1);
    /* An ULP is up to two roundings: 6 for the exponential, 1 for the sum, 5 for the quotient. */
    const tc_expected expected = {y, .relative = 12 * TC_ROUNDING};
    return status != TC_OK ? status : tc_check_floats(check, "y", output, args.count, expected);
}

int main(int argc, char **argv) {
    static const int counts[] = {1, 31, 32, 33, 1000003};
    static const tc_case cases[] = {TC_CASE("swish", check_swish, counts, 4)};
    return tc_check_main(cases, 1, argc, argv);
}
