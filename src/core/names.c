#include "core/names.h"

#include <ctype.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "core/memory.h"

tc_status names_check_utf8(const char *bytes, size_t size) {
    json_error_t error;
    json_auto_t *text = json_pack_ex(&error, 0, "s%", bytes, size);
    if (text)
        return TC_OK;
    return json_error_code(&error) == json_error_invalid_utf8
               ? FAIL(TC_BAD_DATA, "not in the UTF-8 encoding")
               : FAIL(TC_OUT_OF_MEMORY, "out of memory");
}

tc_status name_check(const char *name) {
    REQUIRE(name, "a name is missing");
    const tc_status status = names_check_utf8(name, strlen(name));
    return status == TC_BAD_DATA ? FAIL(status, "the name \"%s\" is %s", name, tc_error_message())
                                 : status;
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

static const char DIGITS[] = "0123456789";

/* strverscmp would read the digits after a zero as a fraction, and put z010 before z9. */
static int compare_naturally(const char *a, const char *b) {
    while (*a && *b) {
        if (!isdigit((unsigned char)*a) || !isdigit((unsigned char)*b)) {
            if (*a != *b)
                break;
            a++;
            b++;
            continue;
        }
        a += strspn(a, "0");
        b += strspn(b, "0");
        const size_t length = strspn(a, DIGITS);
        if (length != strspn(b, DIGITS))
            return length < strspn(b, DIGITS) ? -1 : 1;
        const int order = memcmp(a, b, length);
        if (order)
            return order;
        a += length;
        b += length;
    }
    return (unsigned char)*a - (unsigned char)*b;
}

int names_compare(const char *a, const char *b) {
    const int order = compare_naturally(a, b);
    return order ? order : strcmp(a, b);
}
