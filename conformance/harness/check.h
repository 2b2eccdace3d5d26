/* What a case works with: seeded data, watched buffers, and comparison with the reference.
 *
 * Outputs start as poison, and what a kernel is not to write must stay so. Inputs are compared with
 * their originals when the case ends, and so are the guard bands around every buffer. */
#ifndef TERCET_CONFORMANCE_HARNESS_CHECK_H
#define TERCET_CONFORMANCE_HARNESS_CHECK_H

#include <math.h>

#include "core/random.h"
#include "device/sequence.h"
#include "reference/arena.h"

/* The unit roundoff of a float: what one rounding may add, relatively. */
#define ROUNDING 0x1p-24

typedef struct Check {
    tc_device *device;
    Sequence sequence; /* runs when a result is first read */
    Random random;
    Arena arena;
    char shape[160];
    struct Watched *watched;
    tc_status status; /* the first failure to make a buffer */
} Check;

typedef struct Case {
    const char *name;
    tc_status (*run)(Check *check, const void *shape);
    const void *shapes;
    size_t shape_bytes;
    int shape_count;
    int small_count; /* the first shapes, which an emulator gets through */
    bool varies;     /* is run again for each variant that could do the job */
} Case;

/* For a table of cases, which ends with a case without a name. */
#define CASE(name, run, shapes, small_count)                                                       \
    { name, run, shapes, sizeof *(shapes), sizeof(shapes) / sizeof *(shapes), small_count, true }

/* A case of many kernels, each of which has its variants tried by a case of its own. */
#define WHOLE_CASE(name, run, shapes, small_count)                                                 \
    { name, run, shapes, sizeof *(shapes), sizeof(shapes) / sizeof *(shapes), small_count, false }

/* Runs one shape of a case. TC_BAD_DATA is a wrong answer; the message tells shape and place. */
tc_status check_run(tc_device *device, const Case *test, int shape, uint64_t seed);

/* For using a check outside a case. */
void check_begin(Check *check, tc_device *device, uint64_t seed);
void check_end(Check *check);

PRINTF_LIKE(2) void check_describe(Check *check, const char *format, ...);

double *check_zeros(Check *check, size_t count);
double *check_filled(Check *check, size_t count, double value);

/* Floats, held as doubles: uniform in [low, high), or whole numbers in [low, high]. */
double *check_uniform(Check *check, size_t count, float low, float high);
double *check_whole(Check *check, size_t count, int low, int high);

double *check_magnitudes(Check *check, const double *values, size_t count);
float *check_floats(Check *check, const double *values, size_t count);

/* Buffers. A state is an input that the kernel may change. */
Slice check_input(Check *check, const double *values, size_t count);
Slice check_input_words(Check *check, const void *words, size_t count);
Slice check_state(Check *check, const double *values, size_t count);
Slice check_output(Check *check, size_t count);

/* Waits for the launches so far, and reads from a buffer. */
tc_status check_read(Check *check, Slice slice, size_t count, float **values);

/* An element passes if it is within `absolute` + `relative` * its scale of its value, and the mean
 * squared error of all, over their mean square, is at most `nmse`. */
typedef struct Expected {
    const double *values; /* NAN where the poison must have been left */
    const double
        *scales; /* NULL for the values' own magnitudes; INFINITY where any number will do */
    double relative, absolute;
    double nmse; /* 0 for the default, 1e-12 */
} Expected;

tc_status check_compare(const char *what, const float *found, size_t count, Expected expected);
tc_status check_expect(Check *check, const char *what, Slice slice, size_t count,
                       Expected expected);

bool check_is_poison(float value);

#endif
