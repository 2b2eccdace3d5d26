/* What a case works with: seeded data, watched buffers, and comparison with the reference.
 * tercet/check.h is the part that users see, and has the rules. */
#ifndef TERCET_CONFORMANCE_HARNESS_CHECK_H
#define TERCET_CONFORMANCE_HARNESS_CHECK_H

#include <math.h>

#include "core/random.h"
#include "device/sequence.h"
#include "reference/arena.h"
#include "tercet/check.h"

#define ROUNDING TC_ROUNDING

typedef struct tc_check {
    const tc_case *test; /* NULL outside a case */
    tc_device *device;
    Sequence sequence; /* runs when a result is first read */
    Random random;
    Arena arena;
    char shape[160];
    struct Watched *watched;
    size_t compared;   /* values, through tercet/check.h */
    tc_status status;  /* the first failure to make a buffer */
    const char *cause; /* and its message */
} Check;

typedef tc_case Case;
typedef tc_expected Expected;

/* For a table of cases, which ends with a case without a name. */
#define CASE TC_CASE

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

tc_status check_compare(const char *what, const float *found, size_t count, Expected expected);
tc_status check_expect(Check *check, const char *what, Slice slice, size_t count,
                       Expected expected);

bool check_is_poison(float value);

/* What a message says after a wrong value: nothing, unless it is poison. */
const char *check_poison_note(float value);

#endif
