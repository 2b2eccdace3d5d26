#include <criterion/criterion.h>
#include <math.h>

#include "core/random.h"
#include "support/scratch.h"
#include "tercet/metrics.h"

static const int truth[] = {0, 0, 0, 1, 1};
static const int predicted[] = {0, 0, 1, 0, 1};
static const double probabilities[] = {0.9, 0.1, 0.6, 0.4, 0.3, 0.7, 0.6, 0.4, 0.2, 0.8};
static const tc_outcomes worked = {5, 2, truth, predicted, probabilities};

Test(report, matches_a_worked_example) {
    tc_report *report;
    ASSERT_OK(tc_report_create(&worked, &report));
    cr_assert_arr_eq(report->confusion, ((size_t[]){2, 1, 1, 1}), 4 * sizeof(size_t));
    cr_assert_float_eq(report->accuracy, 0.6, 1e-12);
    cr_assert_float_eq(report->majority_baseline, 0.6, 1e-12);
    cr_assert_float_eq(report->balanced_accuracy, (2.0 / 3 + 0.5) / 2, 1e-12);
    cr_assert_float_eq(report->auc, 4.5 / 6, 1e-12);
    cr_assert_float_eq(report->loss, -(log(0.9 * 0.6 * 0.3) / 3 + log(0.4 * 0.8) / 2) / 2, 1e-12);
    cr_assert_float_eq(report->loss_error, 0.1795, 1e-4);
    cr_assert_float_eq(report->by_class[1].specificity, 2.0 / 3, 1e-12);
    cr_assert_float_eq(report->by_class[1].precision, 0.5, 1e-12);
    tc_report_destroy(report);
}

Test(report, chooses_the_highest_threshold_that_is_sensitive_enough) {
    tc_report *report;
    ASSERT_OK(tc_report_create(&worked, &report));
    cr_assert_float_eq(tc_point_for_sensitivity(&report->by_class[1], 0.5).threshold, 0.75, 1e-12);
    const tc_operating_point chosen = tc_point_for_sensitivity(&report->by_class[1], 0.95);
    cr_assert_float_eq(chosen.threshold, 0.25, 1e-12);
    const tc_operating_point counted = tc_point_at_threshold(&worked, 1, chosen.threshold);
    cr_assert(chosen.sensitivity == 1 && counted.sensitivity == 1);
    cr_assert(chosen.specificity == 1.0 / 3 && counted.specificity == 1.0 / 3);
    tc_report_destroy(report);
}

Test(report, auc_is_the_share_of_pairs_in_the_right_order) {
    enum {
        COUNT = 200
    };
    int labels[COUNT];
    double scores[COUNT][2];
    Random random;
    random_seed(&random, 3);
    for (int i = 0; i < COUNT; i++) {
        labels[i] = (int)random_below(&random, 2);
        scores[i][1] = (random_below(&random, 12) + 4.0 * labels[i]) / 16;
        scores[i][0] = 1 - scores[i][1];
    }
    double ordered = 0;
    double pairs = 0;
    for (int i = 0; i < COUNT; i++)
        for (int j = 0; j < COUNT; j++)
            if (labels[i] > labels[j]) {
                ordered += (scores[i][1] > scores[j][1]) + 0.5 * (scores[i][1] == scores[j][1]);
                pairs++;
            }
    tc_report *report;
    ASSERT_OK(tc_report_create(&(tc_outcomes){COUNT, 2, labels, labels, scores[0]}, &report));
    cr_assert_float_eq(report->auc, ordered / pairs, 1e-12);
    tc_report_destroy(report);
}

Test(report, leaves_an_absent_class_out_of_its_means) {
    tc_report *report;
    ASSERT_OK(tc_report_create(&(tc_outcomes){3, 2, truth, predicted, probabilities}, &report));
    cr_assert_float_eq(report->balanced_accuracy, 2.0 / 3, 1e-12);
    cr_assert(isnan(report->by_class[1].recall) && isnan(report->auc));
    tc_report_destroy(report);
}

Test(report, refuses_a_label_out_of_range) {
    tc_report *report;
    ASSERT_FAILS(tc_report_create(&(tc_outcomes){5, 1, truth, predicted, probabilities}, &report),
                 TC_INVALID, "example 2");
    cr_assert_null(report);
}
