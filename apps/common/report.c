#include "common/report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/output.h"
#include "common/progress.h"

enum {
    NAME_COLUMN = 18,
    FIGURE_COLUMN = 12
};

static void print_figure(double value) {
    if (isnan(value))
        printf(" %*s", FIGURE_COLUMN, "-");
    else
        printf(" %*.4f", FIGURE_COLUMN, value);
}

static void print_line(const char *name, double value, const char *note) {
    printf("%-*s", NAME_COLUMN, name);
    print_figure(value);
    printf("%s%s\n", *note ? "  for " : "", note);
}

/* printf pads by bytes, and an accented letter has several. */
static int padding(const char *name, int width) {
    for (; *name; name++)
        width -= (*name & 0xc0) != 0x80;
    return width > 0 ? width : 0;
}

static void print_name(const char *name, int width) {
    printf("\n%s%*s", name, padding(name, width), "");
}

static void print_headings(const char *first, int width, const char *const *others, int count) {
    print_name(first, width);
    for (int i = 0; i < count; i++)
        printf(" %*s%s", padding(others[i], FIGURE_COLUMN), "", others[i]);
}

static void print_classes(const Findings *findings, int width) {
    static const char *const headings[] = {"count", "recall", "specificity", "precision", "AUC"};
    print_headings("class", width, headings, 5);
    for (int i = 0; i < findings->report->classes; i++) {
        const tc_class_report *own = &findings->report->by_class[i];
        print_name(findings->classes[i], width);
        printf(" %*zu", FIGURE_COLUMN, own->count);
        print_figure(own->recall);
        print_figure(own->specificity);
        print_figure(own->precision);
        print_figure(own->auc);
    }
    putchar('\n');
}

static void print_confusion(const Findings *findings, int width) {
    const int classes = findings->report->classes;
    print_headings("true \\ predicted", width, findings->classes, classes);
    for (int i = 0; i < classes; i++) {
        print_name(findings->classes[i], width);
        for (int j = 0; j < classes; j++) {
            const int letters = INT16_MAX - padding(findings->classes[j], INT16_MAX);
            printf(" %*zu", letters > FIGURE_COLUMN ? letters : FIGURE_COLUMN,
                   findings->report->confusion[i * classes + j]);
        }
    }
    putchar('\n');
}

static void print_thresholds(const Findings *findings, int width) {
    static const char *const headings[] = {"threshold", "sensitivity", "specificity"};
    print_headings("class", width, headings, 3);
    for (int i = 0; i < findings->report->classes; i++) {
        print_name(findings->classes[i], width);
        print_figure(findings->thresholds[i].threshold);
        print_figure(findings->thresholds[i].sensitivity);
        print_figure(findings->thresholds[i].specificity);
    }
    putchar('\n');
}

void report_print(const Findings *findings) {
    const tc_report *report = findings->report;
    progress_erase();
    printf("%-*s %*zu\n", NAME_COLUMN, "count", FIGURE_COLUMN, report->count);
    print_line("accuracy", report->accuracy, "");
    print_line("majority baseline", report->majority_baseline, "");
    print_line("balanced accuracy", report->balanced_accuracy, "");
    print_line("AUC", report->auc, "");
    if (findings->positive >= 0) {
        const tc_class_report *positive = &report->by_class[findings->positive];
        print_line("sensitivity", positive->recall, findings->classes[findings->positive]);
        print_line("specificity", positive->specificity, "");
    }

    int width = NAME_COLUMN;
    for (int i = 0; i < report->classes; i++)
        if (strlen(findings->classes[i]) > (size_t)width)
            width = (int)strlen(findings->classes[i]);
    print_classes(findings, width);
    print_confusion(findings, width);
    if (findings->thresholds)
        print_thresholds(findings, width);
}

static json_t *class_as_json(const Findings *findings, int index) {
    const tc_class_report *own = &findings->report->by_class[index];
    json_t *object =
        json_pack("{sI so so so so}", "count", (json_int_t)own->count, "recall",
                  output_number(own->recall), "specificity", output_number(own->specificity),
                  "precision", output_number(own->precision), "auc", output_number(own->auc));
    if (findings->thresholds) {
        const tc_operating_point point = findings->thresholds[index];
        json_object_set_new(object, "operating_point",
                            json_pack("{sf so so}", "threshold", point.threshold, "sensitivity",
                                      output_number(point.sensitivity), "specificity",
                                      output_number(point.specificity)));
    }
    return object;
}

json_t *report_as_json(const Findings *findings) {
    const tc_report *report = findings->report;
    json_t *classes = json_array();
    json_t *confusion = json_array();
    json_t *per_class = json_object();
    for (int i = 0; i < report->classes; i++) {
        json_t *row = json_array();
        for (int j = 0; j < report->classes; j++)
            json_array_append_new(
                row, json_integer((json_int_t)report->confusion[i * report->classes + j]));
        json_array_append_new(confusion, row);
        json_array_append_new(classes, json_string(findings->classes[i]));
        json_object_set_new(per_class, findings->classes[i], class_as_json(findings, i));
    }
    json_t *object = json_pack(
        "{sI sf sf sf so sf so so so}", "count", (json_int_t)report->count, "accuracy",
        report->accuracy, "majority_baseline", report->majority_baseline, "balanced_accuracy",
        report->balanced_accuracy, "auc", output_number(report->auc), "loss", report->loss,
        "classes", classes, "confusion", confusion, "per_class", per_class);
    if (findings->positive >= 0) {
        const tc_class_report *positive = &report->by_class[findings->positive];
        json_object_update_new(
            object, json_pack("{ss so so}", "positive", findings->classes[findings->positive],
                              "sensitivity", output_number(positive->recall), "specificity",
                              output_number(positive->specificity)));
    }
    return object;
}
