/* Holding your own kernels to your own reference, on every device, with the harness of
 * tercet-conformance. This is the library tercet-check. It is for test programs, and unlike the
 * others it prints, and ends the program if the host runs out of memory.
 *
 * Outputs start as poison, and so does scratch on a SIMD device, where a launch that writes past it
 * fails. When a case returns, it must have compared something, its inputs must be unchanged, and so
 * must the guard bands around every buffer. All that a check hands out is released then. */
#ifndef TERCET_CHECK_H
#define TERCET_CHECK_H

#include "tercet/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What one rounding to a float may add, relatively: 2^-24. */
#define TC_ROUNDING (1.0 / 16777216)

/* ---- Cases ---- */

typedef struct tc_check tc_check;

typedef struct tc_case {
    const char *name;
    /* Is given each of the shapes in turn. Any status but TC_OK fails the case, with the message of
     * tc_error_message. */
    tc_status (*run)(tc_check *check, const void *shape);
    const void *shapes; /* an array of any type */
    size_t shape_bytes;
    int shape_count;
    int small_count; /* the first shapes, to which --quick and --small keep */
    bool varies;     /* is run again for each variant that could do the job */
} tc_case;

#define TC_CASE(name, run, shapes, small_count)                                                    \
    { name, run, shapes, sizeof *(shapes), sizeof(shapes) / sizeof *(shapes), small_count, true }

/* The whole of a `main`, with the options, reports and exit status of tercet-conformance. */
int tc_check_main(const tc_case *cases, size_t count, int argc, char **argv);

/* ---- Within a case ---- */

tc_device *tc_check_device(const tc_check *check);

/* Says in words which shape this is, for the message of a failure. */
__attribute__((format(printf, 2, 3))) void tc_check_describe(tc_check *check, const char *format,
                                                             ...);

/* Values are held as doubles, for the reference to work in. The random ones are floats, which
 * follow from --seed: uniform in [low, high), or whole numbers in [low, high]. */
double *tc_check_zeros(tc_check *check, size_t count);
double *tc_check_uniform(tc_check *check, size_t count, float low, float high);
double *tc_check_whole(tc_check *check, size_t count, int low, int high);

/* Buffers of floats, or for `words` of any 4-byte type. A state is an input that the kernel may
 * change. One that cannot be made is NULL, and the case then fails with the cause. */
tc_buffer *tc_check_input(tc_check *check, const double *values, size_t count);
tc_buffer *tc_check_input_words(tc_check *check, const void *words, size_t count);
tc_buffer *tc_check_state(tc_check *check, const double *values, size_t count);
tc_buffer *tc_check_output(tc_check *check, size_t count);

/* An element passes if it is within `absolute` + `relative` * its scale of its value, and the mean
 * squared error of all, over their mean square, is at most `nmse`. A NaN fails, and an infinite
 * value must be met exactly. */
typedef struct tc_expected {
    const double *values; /* NAN where the poison must have been left */
    /* NULL for the values' own magnitudes; INFINITY where any number will do. For a sum, give the
     * sum of its terms' magnitudes. */
    const double *scales;
    double relative, absolute;
    double nmse; /* 0 for the default, 1e-12 */
} tc_expected;

/* Both compare the start of a buffer, and fail with TC_BAD_DATA at the first wrong element, which
 * the message calls `what`[index]. Integers must be equal. */
tc_status tc_check_floats(tc_check *check, const char *what, const tc_buffer *buffer, size_t count,
                          tc_expected expected);
tc_status tc_check_integers(tc_check *check, const char *what, const tc_buffer *buffer,
                            size_t count, const int32_t *expected);

#ifdef __cplusplus
}
#endif
#endif
