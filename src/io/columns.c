#include "io/columns.h"

#include <string.h>
#include <strings.h>

const char *columns_name(Columns columns, size_t column) {
    return columns.markers && *columns.markers[column] ? columns.markers[column]
                                                       : columns.names[column];
}

static size_t count_matches(Columns columns, const char *const *names, const char *name,
                            int (*compare)(const char *, const char *), size_t *column) {
    size_t matches = 0;
    for (size_t i = 0; names && *name && i < columns.count; i++)
        if (compare(names[i], name) == 0) {
            *column = i;
            matches++;
        }
    return matches;
}

tc_status columns_find(Columns columns, const char *name, size_t *column) {
    size_t matches = 0;
    for (int way = 0; way < 4 && matches == 0; way++)
        matches = count_matches(columns, way % 2 ? columns.markers : columns.names, name,
                                way < 2 ? strcmp : strcasecmp, column);
    if (matches == 1)
        return TC_OK;
    if (matches > 1)
        return FAIL(TC_BAD_DATA, "%s: %zu columns are named \"%s\"", columns.path, matches, name);

    const size_t listed = columns.count < 20 ? columns.count : 20;
    status_explain("%s: no column is named \"%s\"; %s", columns.path, name,
                   columns.has_names ? "there are" : "with no header, they are");
    for (size_t i = 0; i < listed; i++)
        status_explain("%s%s %s", tc_error_message(), i ? "," : "", columns_name(columns, i));
    return FAIL(TC_BAD_DATA, "%s%s", tc_error_message(), listed < columns.count ? "..." : "");
}
