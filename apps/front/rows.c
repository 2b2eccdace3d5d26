#include "front/rows.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "common/options.h"
#include "common/output.h"

static void print_cell(const char *text) {
    putchar(',');
    output_csv_text(text);
}

Rows rows_begin(const char *const *classes, int class_count, bool has_heat_maps) {
    if (shared_options.json) {
        puts("[");
    } else {
        fputs("file,label", stdout);
        for (int i = 0; i < class_count; i++)
            print_cell(classes[i]);
        puts(has_heat_maps ? ",heat_map" : "");
    }
    return (Rows){classes, class_count, 0};
}

static tc_status print_json(Rows *rows, const char *file, const tc_prediction *prediction,
                            const char *heat_map) {
    json_t *probabilities = json_object();
    for (int i = 0; i < rows->class_count; i++)
        json_object_set_new(probabilities, rows->classes[i],
                            json_real(prediction->probabilities[i]));
    json_auto_t *row = json_pack("{so ss so so*}", "file", output_text(file), "label",
                                 rows->classes[prediction->label], "probabilities", probabilities,
                                 "heat_map", heat_map ? output_text(heat_map) : NULL);
    if (!row)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    fputs(rows->count++ ? ", " : "  ", stdout);
    json_dumpf(row, stdout, JSON_REAL_PRECISION(15));
    putchar('\n');
    return TC_OK;
}

tc_status rows_print(Rows *rows, const char *file, const tc_prediction *prediction,
                     const char *heat_map) {
    if (shared_options.json)
        return print_json(rows, file, prediction, heat_map);
    output_csv_text(file);
    print_cell(rows->classes[prediction->label]);
    for (int i = 0; i < rows->class_count; i++)
        printf(",%.6f", prediction->probabilities[i]);
    if (heat_map)
        print_cell(heat_map);
    putchar('\n');
    return TC_OK;
}

tc_status rows_flush(void) {
    if (fflush(stdout) != 0)
        return FAIL(TC_FILE_FAILED, "standard output: %s", strerror(errno));
    return TC_OK;
}

void rows_end(void) {
    if (shared_options.json)
        puts("]");
}
