/* The table of cases on the best SIMD level. tests/conformance.sh takes it to the other devices. */
#include "cases/cases.h"

#include <criterion/criterion.h>

#include "harness/suite.h"
#include "support/scratch.h"

Test(cases, pass_with_another_seed) {
    static Suite suite;
    ASSERT_OK(suite_open(&suite, &(tc_device_options){.id = "simd"}, (Trial){.guards = true},
                         DEPTH_SMALL, 2027));
    const Case *test;
    for (int i = 0; (test = case_at(i)); i++)
        cr_expect_eq(suite_run(&suite, test), TC_OK, "%s", tc_error_message());
    cr_assert_gt(suite.launched_count, 20);
    ASSERT_FAILS(suite_check_coverage(&suite), TC_BAD_DATA,
                 "no case ran"); /* small shapes are not all */
    suite_close(&suite);
}
