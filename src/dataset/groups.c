/* Patients and lesions, told apart by a pattern in the pictures' paths. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#include "core/memory.h"
#include "dataset/dataset.h"

/* Gives the length of the group's name, 0 if there is none, and moves `*text` to its start. */
static size_t find_name(const pcre2_code *pattern, pcre2_match_data *match, const char **text) {
    const int parts =
        pcre2_match(pattern, (PCRE2_SPTR)*text, PCRE2_ZERO_TERMINATED, 0, 0, match, NULL);
    if (parts <= 0)
        return 0;
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(match);
    if (parts > 1)
        do
            bounds += 2;
        while (bounds[0] == PCRE2_UNSET);
    *text += bounds[0];
    return bounds[1] - bounds[0];
}

static tc_status match_all(tc_dataset *dataset, const char *folder,
                           const tc_dataset_options *options, const pcre2_code *pattern,
                           pcre2_match_data *match) {
    const tc_files *files = dataset->files;
    TRY(ALLOCATE(dataset->groups, files->count));
    json_auto_t *numbers = json_object();
    const char *example = NULL;
    size_t unmatched = 0;
    for (size_t i = 0; i < files->count; i++) {
        const char *text = dataset_path_below(folder, files->paths[i]);
        if (!options->table)
            text = dataset_path_below(files->class_names[files->classes[i]], text);
        size_t length = find_name(pattern, match, &text);
        if (length == 0) {
            text = basename(files->paths[i]);
            length = find_name(pattern, match, &text);
        }
        if (length == 0 && unmatched++ == 0)
            example = files->paths[i];
        TRY(dataset_number_group(dataset, numbers, text, length, &dataset->groups[i]));
    }
    if (unmatched == files->count)
        return FAIL(TC_BAD_DATA, "the group pattern %s matches no picture, such as %s",
                    options->group_pattern, example);
    if (unmatched)
        listener_tell(options->listener,
                      "the group pattern does not match %zu of %zu pictures, such as %s; each of "
                      "those is a group by itself",
                      unmatched, files->count, example);
    return TC_OK;
}

tc_status groups_match(tc_dataset *dataset, const char *folder, const tc_dataset_options *options) {
    int error;
    PCRE2_SIZE place;
    pcre2_code *pattern = pcre2_compile((PCRE2_SPTR)options->group_pattern, PCRE2_ZERO_TERMINATED,
                                        0, &error, &place, NULL);
    if (!pattern) {
        PCRE2_UCHAR cause[256];
        pcre2_get_error_message(error, cause, sizeof cause);
        return FAIL(TC_INVALID, "the group pattern %s: %s", options->group_pattern, (char *)cause);
    }
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(pattern, NULL);
    const tc_status status = match ? match_all(dataset, folder, options, pattern, match)
                                   : FAIL(TC_OUT_OF_MEMORY, "out of memory for the group pattern");
    pcre2_match_data_free(match);
    pcre2_code_free(pattern);
    return status;
}
