#include "metrics/classes.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "core/memory.h"

static bool means_no_finding(const char *name) {
    static const char *const words[] = {"normal",  "benign", "healthy",    "negative", "neg",
                                        "control", "other",  "background", "false",    "0"};
    static const char *const denials[] = {"no", "non", "not"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(name, words[i]) == 0)
            return true;
    const size_t first_word = strcspn(name, " _-");
    for (size_t i = 0; i < COUNT_OF(denials); i++)
        if (first_word == strlen(denials[i]) && strncasecmp(name, denials[i], first_word) == 0)
            return true;
    return false;
}

int classes_guess_positive(const char *const *classes, int count) {
    if (count != 2)
        return -1;
    return means_no_finding(classes[1]) && !means_no_finding(classes[0]) ? 0 : 1;
}

tc_status classes_find(const char *const *classes, int count, const char *name, int *index) {
    int alike = 0;
    for (int i = 0; i < count; i++) {
        if (strcasecmp(name, classes[i]) != 0)
            continue;
        *index = i;
        alike++;
        if (strcmp(name, classes[i]) == 0)
            return TC_OK;
    }
    if (alike == 1)
        return TC_OK;
    status_explain("\"%s\" is not one of the model's classes: %s", name, classes[0]);
    for (int i = 1; i < count; i++)
        status_explain("%s, %s", tc_error_message(), classes[i]);
    return TC_BAD_DATA;
}

tc_status classes_check_distinct(const char *const *classes, int count) {
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            if (strcasecmp(classes[i], classes[j]) == 0)
                return FAIL(TC_BAD_DATA,
                            "the classes %s and %s differ only in case; merge them, or rename one",
                            classes[j], classes[i]);
    return TC_OK;
}
