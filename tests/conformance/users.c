/* tercet/check.h as a user's test program has it: its verdicts, its options and its JUnit report.
 */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "core/memory.h"
#include "kernels/squares.h"
#include "support/scratch.h"
#include "tercet/check.h"

static const int COUNTS[] = {5, 70};

static tc_status check_squares(tc_check *check, int count, int launched) {
    double *squares = tc_check_zeros(check, count);
    for (int i = 0; i < count; i++)
        squares[i] = i * i;
    tc_buffer *output = tc_check_output(check, count);
    const tc_launch launch = {&squares_kernel, &(squares_args){launched}, {output}, .groups = 1};
    TRY(tc_kernel_launch(tc_check_device(check), &launch, 1));
    return tc_check_floats(check, "square", output, count, (tc_expected){.values = squares});
}

static tc_status right(tc_check *check, const void *count) {
    return check_squares(check, *(const int *)count, *(const int *)count);
}

static tc_status too_short(tc_check *check, const void *count) {
    return check_squares(check, *(const int *)count, *(const int *)count - 1);
}

static tc_status too_long(tc_check *check, const void *count) {
    tc_check_describe(check, "<\"\303\251\" & \1>");
    return check_squares(check, *(const int *)count, *(const int *)count + 1);
}

static tc_status wrong_integer(tc_check *check, const void *count) {
    (void)count;
    const tc_buffer *words = tc_check_input_words(check, (int32_t[]){1, 2}, 2);
    return tc_check_integers(check, "word", words, 2, (int32_t[]){1, 3});
}

static tc_status compares_nothing(tc_check *check, const void *count) {
    tc_check_output(check, *(const int *)count);
    return TC_OK;
}

static const tc_case CASES[] = {
    TC_CASE("right", right, COUNTS, 1),           TC_CASE("large", right, COUNTS, 0),
    TC_CASE("short", too_short, COUNTS, 1),       TC_CASE("long", too_long, COUNTS, 1),
    TC_CASE("integer", wrong_integer, COUNTS, 1), TC_CASE("idle", compares_nothing, COUNTS, 1)};

static void set_up(void) {
    scratch_enter();
    cr_redirect_stdout();
    cr_redirect_stderr();
}

TestSuite(users, .init = set_up, .fini = scratch_leave);

#define RUN(...) run((char *[]){"check", "--device=simd", "--junit=results.xml", __VA_ARGS__, NULL})

static int run(char **words) {
    int count = 0;
    while (words[count])
        count++;
    return tc_check_main(CASES, COUNT_OF(CASES), count, words);
}

Test(users, each_fault_is_reported) {
    cr_assert_eq(RUN("--quick"), 1);
    AUTO_FREE char *xml = scratch_read("results.xml", NULL);
    ASSERT_CONTAINS(xml, "tests=\"6\" failures=\"4\" errors=\"0\" skipped=\"1\"");
    ASSERT_CONTAINS(xml, "<skipped message=\"the case has no small shape\"/>");
    ASSERT_CONTAINS(xml, "<failure message=\"shape 0: square[4] is nan (never written, or");
    ASSERT_CONTAINS(xml, "\"&#60;&#34;\303\251&#34; &#38;  &#62;: something was written outside");
    ASSERT_CONTAINS(xml, "word[1] is 2, and should be 3");
    ASSERT_CONTAINS(xml, "nothing was compared");
}

Test(users, every_case_that_is_named_runs) {
    cr_assert_eq(RUN("--case=right", "--case=lar*"), 0);
    AUTO_FREE char *xml = scratch_read("results.xml", NULL);
    ASSERT_CONTAINS(xml, "tests=\"2\" failures=\"0\" errors=\"0\" skipped=\"0\"");
}

Test(users, a_name_that_no_case_has_fails) {
    cr_assert_eq(RUN("--case=rihgt", "--case=right"), 1);
}

Test(users, a_run_that_only_skips_fails) {
    cr_assert_eq(RUN("--case=large", "--quick"), 1);
}
