#include <math.h>
#include <stdio.h>

#include "core/memory.h"
#include "plot/chart.h"
#include "tercet/plot.h"

tc_status tc_plot_learning(const tc_history *history, const char *path) {
    const size_t count = (size_t)history->epoch_count;
    REQUIRE(count > 0, "the history has no epochs");
    AUTO_FREE ChartPoint *training = NULL;
    AUTO_FREE ChartPoint *validation = NULL;
    TRY(ALLOCATE(training, count));
    TRY(ALLOCATE(validation, count));
    for (size_t i = 0; i < count; i++) {
        training[i] = (ChartPoint){(double)i + 1, history->epochs[i].loss};
        validation[i] = (ChartPoint){(double)i + 1, history->epochs[i].validation_loss};
    }
    const Chart chart = {.title = "Learning curve (the dot is the epoch that was kept)",
                         .x_name = "epoch",
                         .y_name = "loss",
                         .least_x_step = 1,
                         .lines = {{"training", training, count, training[history->best]},
                                   {"validation", validation, count, validation[history->best]}},
                         .line_count = history->validation ? 2 : 1};
    return chart_save(&chart, path);
}

tc_status tc_plot_roc(const tc_report *report, const char *const *classes, int positive,
                      const char *path) {
    Chart chart = {.title = "ROC curve (the dot is where the labels stand)",
                   .x_name = "1 - specificity",
                   .y_name = "sensitivity"};
    AUTO_FREE ChartPoint *points = NULL;
    TRY(ALLOCATE(points, CHART_MOST_LINES * (report->count + 1)));
    char *names[CHART_MOST_LINES];
    tc_status status = TC_OK;
    for (int i = 0; i < report->classes && chart.line_count < CHART_MOST_LINES; i++) {
        const tc_class_report *own = &report->by_class[i];
        if (isnan(own->auc) || (positive >= 0 && i != positive))
            continue;
        ChartPoint *curve = points + chart.line_count * (report->count + 1);
        for (size_t j = 0; j < own->curve_length; j++)
            curve[j] = (ChartPoint){1 - own->curve[j].specificity, own->curve[j].sensitivity};
        char *name = names[chart.line_count] = memory_printf("%s, AUC %.3f", classes[i], own->auc);
        status = name ? status : TC_OUT_OF_MEMORY;
        chart.lines[chart.line_count++] =
            (ChartLine){name, curve, own->curve_length, {1 - own->specificity, own->recall}};
    }
    if (status == TC_OK)
        status = chart_save(&chart, path);
    for (int i = 0; i < chart.line_count; i++)
        memory_free(names[i]);
    return status;
}
