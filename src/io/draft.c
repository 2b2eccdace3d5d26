#include "io/draft.h"

#include <locale.h>
#include <stdbool.h>
#include <stdlib.h>

#include "core/file.h"

tc_status draft_save(const char *path, void (*print)(FILE *file, const void *subject),
                     const void *subject) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        return FAIL(TC_OUT_OF_MEMORY, "%s: out of memory", path);
    /* The caller's locale may have a decimal comma. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    const locale_t callers = uselocale(plain);
    print(file, subject);
    uselocale(callers);
    freelocale(plain);

    const bool is_whole = !ferror(file);
    const tc_status status = fclose(file) == 0 && is_whole
                                 ? file_replace(path, text, size)
                                 : FAIL(TC_OUT_OF_MEMORY, "%s: out of memory", path);
    free(text);
    return status;
}
