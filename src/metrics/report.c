#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "tercet/metrics.h"

typedef struct Ranked {
    double probability;
    bool belongs;
} Ranked;

static int by_falling_probability(const void *left, const void *right) {
    const double a = ((const Ranked *)left)->probability;
    const double b = ((const Ranked *)right)->probability;
    return (a < b) - (a > b);
}

static double share_of(size_t part, size_t whole) {
    return whole ? (double)part / (double)whole : NAN;
}

static double probability_of(const tc_outcomes *outcomes, size_t example, int class_index) {
    return outcomes->probabilities[example * outcomes->classes + class_index];
}

/* Lowers the threshold past one run of equal probabilities at a time. */
static void trace_curve(const Ranked *ranked, size_t count, tc_class_report *report) {
    const size_t others = count - report->count;
    size_t hits = 0;
    tc_operating_point last = {INFINITY, share_of(0, report->count), share_of(others, others)};
    report->curve[report->curve_length++] = last;
    for (size_t accepted = 1; accepted <= count; accepted++) {
        const double here = ranked[accepted - 1].probability;
        hits += ranked[accepted - 1].belongs;
        if (accepted < count && ranked[accepted].probability == here)
            continue;
        const tc_operating_point point = {
            accepted < count ? (here + ranked[accepted].probability) / 2 : 0,
            share_of(hits, report->count), share_of(others - (accepted - hits), others)};
        report->auc +=
            (last.specificity - point.specificity) * (last.sensitivity + point.sensitivity) / 2;
        report->curve[report->curve_length++] = last = point;
    }
}

static tc_status judge_class(const tc_outcomes *outcomes, int class_index, tc_report *report) {
    tc_class_report *own = &report->by_class[class_index];
    const int classes = report->classes;
    const size_t hits = report->confusion[class_index * classes + class_index];
    size_t named = 0;
    for (int other = 0; other < classes; other++) {
        own->count += report->confusion[class_index * classes + other];
        named += report->confusion[other * classes + class_index];
    }
    const size_t others = report->count - own->count;
    own->recall = share_of(hits, own->count);
    own->precision = share_of(hits, named);
    own->specificity = share_of(others - (named - hits), others);

    AUTO_FREE Ranked *ranked = NULL;
    TRY(ALLOCATE(ranked, report->count));
    TRY(ALLOCATE(own->curve, report->count + 1));
    for (size_t i = 0; i < report->count; i++)
        ranked[i] =
            (Ranked){probability_of(outcomes, i, class_index), outcomes->truth[i] == class_index};
    qsort(ranked, report->count, sizeof *ranked, by_falling_probability);
    trace_curve(ranked, report->count, own);
    return TC_OK;
}

static double loss_of(const tc_outcomes *outcomes, size_t example) {
    return -log(fmax(probability_of(outcomes, example, outcomes->truth[example]), DBL_MIN));
}

/* Each of the `present` classes has an equal share of the weight. */
static void measure_loss(const tc_outcomes *outcomes, int present, tc_report *report) {
    for (size_t i = 0; i < report->count; i++)
        report->loss +=
            loss_of(outcomes, i) / present / (double)report->by_class[outcomes->truth[i]].count;
    for (size_t i = 0; i < report->count; i++) {
        const double excess = loss_of(outcomes, i) - report->loss;
        report->loss_error =
            hypot(report->loss_error,
                  excess / present / (double)report->by_class[outcomes->truth[i]].count);
    }
}

static void summarise(const tc_outcomes *outcomes, tc_report *report) {
    size_t hits = 0;
    size_t commonest = 0;
    int present = 0;
    for (int i = 0; i < report->classes; i++) {
        const tc_class_report *own = &report->by_class[i];
        if (own->count == 0)
            continue;
        present++;
        hits += report->confusion[i * report->classes + i];
        commonest = own->count > commonest ? own->count : commonest;
        report->balanced_accuracy += own->recall;
        report->auc += own->auc;
    }
    report->accuracy = share_of(hits, report->count);
    report->majority_baseline = share_of(commonest, report->count);
    report->balanced_accuracy /= present;
    report->auc /= present;
    measure_loss(outcomes, present, report);
}

static tc_status fill_report(const tc_outcomes *outcomes, tc_report *report) {
    const int classes = outcomes->classes;
    *report = (tc_report){.count = outcomes->count, .classes = classes};
    TRY(ALLOCATE(report->by_class, classes));
    TRY(ALLOCATE(report->confusion, (size_t)classes * classes));
    for (size_t i = 0; i < outcomes->count; i++) {
        const int truth = outcomes->truth[i];
        const int predicted = outcomes->predicted[i];
        REQUIRE(truth >= 0 && truth < classes && predicted >= 0 && predicted < classes,
                "example %zu has a label that is not one of the %d classes", i, classes);
        for (int j = 0; j < classes; j++)
            REQUIRE(isfinite(probability_of(outcomes, i, j)),
                    "example %zu has a probability that is not finite", i);
        report->confusion[truth * classes + predicted]++;
    }
    for (int i = 0; i < classes; i++)
        TRY(judge_class(outcomes, i, report));
    summarise(outcomes, report);
    return TC_OK;
}

tc_status tc_report_create(const tc_outcomes *outcomes, tc_report **report) {
    *report = NULL;
    REQUIRE(outcomes->count > 0 && outcomes->classes > 0 && outcomes->classes <= INT16_MAX,
            "a report needs examples, and 1 to %d classes", INT16_MAX);
    TRY(ALLOCATE(*report, 1));
    const tc_status status = fill_report(outcomes, *report);
    if (status != TC_OK) {
        tc_report_destroy(*report);
        *report = NULL;
    }
    return status;
}

void tc_report_destroy(tc_report *report) {
    if (!report)
        return;
    for (int i = 0; report->by_class && i < report->classes; i++)
        memory_free(report->by_class[i].curve);
    memory_free(report->by_class);
    memory_free(report->confusion);
    memory_free(report);
}

tc_operating_point tc_point_for_sensitivity(const tc_class_report *report, double sensitivity) {
    size_t i = 1;
    while (i + 1 < report->curve_length && report->curve[i].sensitivity < sensitivity)
        i++;
    return report->curve[i];
}

tc_operating_point tc_point_at_threshold(const tc_outcomes *outcomes, int class_index,
                                         double threshold) {
    size_t tally[2][2] = {{0}}; /* [belongs][accepted] */
    for (size_t i = 0; i < outcomes->count; i++)
        tally[outcomes->truth[i] == class_index]
             [probability_of(outcomes, i, class_index) >= threshold]++;
    return (tc_operating_point){threshold, share_of(tally[1][1], tally[1][0] + tally[1][1]),
                                share_of(tally[0][0], tally[0][0] + tally[0][1])};
}
