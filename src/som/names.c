#include "som/names.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "core/memory.h"

tc_status name_check(const char *name) {
    REQUIRE(name, "a name is missing");
    json_auto_t *text = json_string(name);
    return text ? TC_OK : FAIL(TC_BAD_DATA, "the name \"%s\" is not in the UTF-8 encoding", name);
}

tc_status names_copy(const char *const *names, size_t count, const char ***copy) {
    size_t bytes = count * sizeof **copy;
    for (size_t i = 0; i < count; i++) {
        if (names)
            TRY(name_check(names[i]));
        bytes += names ? strlen(names[i]) + 1 : sizeof "4294967295";
    }
    *copy = memory_zeroed(bytes, 1);
    if (!*copy)
        return TC_OUT_OF_MEMORY;
    char *text = (char *)(*copy + count);
    for (size_t i = 0; i < count; i++) {
        (*copy)[i] = text;
        text += 1 + (names ? sprintf(text, "%s", names[i]) : sprintf(text, "%u", (unsigned)i + 1));
    }
    return TC_OK;
}

int names_find(const char *const *names, int count, const char *name) {
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}
