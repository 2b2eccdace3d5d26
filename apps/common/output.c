#include "common/output.h"

#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/progress.h"
#include "core/file.h"
#include "core/memory.h"

tc_status output_json(json_t *value) {
    if (!value)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    progress_erase();
    const int failed = json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(value);
    /* The stream's own failure is reported when the program ends. */
    return failed && !ferror(stdout) ? FAIL(TC_OUT_OF_MEMORY, "out of memory") : TC_OK;
}

json_t *output_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *output_text(const char *text) {
    json_t *valid = json_string(text);
    if (valid)
        return valid;
    AUTO_FREE char *escaped = memory_zeroed(strlen(text) + 1, sizeof "\\xNN");
    if (!escaped)
        return NULL;
    char *end = escaped;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        end += sprintf(end, *byte < 0x80 ? "%c" : "\\x%02x", *byte);
    return json_string(escaped);
}

/* A signed whole number, as in the class names -1 and +1, computes nothing. */
static bool looks_like_formula(const char *text) {
    text += strspn(text, " \t\r\n");
    if (*text == '+' || *text == '-')
        return text[1 + strspn(text + 1, "0123456789")] != '\0';
    return *text == '=' || *text == '@';
}

void output_csv_text(const char *text) {
    output_csv_text_to(stdout, text);
}

void output_csv_text_to(FILE *stream, const char *text) {
    /* In some locales a spreadsheet splits at semicolons or tabs. */
    const char *quote = strpbrk(text, ",;\t\"\r\n") ? "\"" : "";
    fprintf(stream, "%s%s", quote, looks_like_formula(text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputs(quote, stream);
}

static tc_status fail_to_write(const char *path) {
    return FAIL(TC_FILE_FAILED, "%s: cannot be written: %s", path, strerror(errno));
}

tc_status output_check_writable(const char *path) {
    TRY(file_check_room(path, 1));
    if (file_is_same(path, "/dev/stdout") || file_is_same(path, "/dev/stderr"))
        return FAIL(TC_FILE_FAILED, "%s: cannot be written: messages are printed there", path);
    return TC_OK;
}

tc_status output_make_folder(const char *path) {
    REQUIRE(*path, "the name of an output folder is empty");
    AUTO_FREE char *folder = memory_printf("%s/", path);
    if (!folder)
        return TC_OUT_OF_MEMORY;
    for (char *end = strchr(folder + 1, '/'); end; end = strchr(end + 1, '/')) {
        *end = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return fail_to_write(path);
        *end = '/';
    }
    return access(folder, W_OK | X_OK) == 0 ? TC_OK : fail_to_write(path);
}
