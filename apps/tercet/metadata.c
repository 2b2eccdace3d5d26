#include "metadata.h"

#include <stdio.h>
#include <string.h>

#include "common/options.h"
#include "common/output.h"
#include "detectors.h"
#include "model/model.h"

static json_t *gather(const Model *model) {
    json_t *shapes = json_object();
    const char *name;
    json_t *entry;
    json_object_foreach (model->header, name, entry)
        json_object_set(shapes, name, json_object_get(entry, "shape"));
    json_t *facts = json_pack("{ss si ss}", "kind", model->kind, "version", model->version,
                              "checksum", model->checksum);
    json_object_update(facts, model->description);
    json_object_set_new(facts, "tensors", shapes);
    return facts;
}

static void print_fact(int indent, const char *key, const json_t *value) {
    printf("%*s%-*s ", indent, "", 17 - indent, key);
    if (json_is_string(value))
        fputs(json_string_value(value), stdout);
    else
        json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
    putchar('\n');
}

static void print_facts(json_t *facts) {
    const char *key;
    json_t *value;
    json_object_foreach (facts, key, value) {
        if (!json_is_object(value)) {
            print_fact(0, key, value);
            continue;
        }
        puts(key);
        const char *part;
        json_t *detail;
        json_object_foreach (value, part, detail)
            print_fact(2, part, detail);
    }
}

static tc_status print_finder(const char *path, json_t *facts) {
    tc_finder *finder;
    TRY(tc_finder_load(path, &finder));
    const tc_finder_info *info = tc_finder_describe(finder);
    tc_status status = TC_OK;
    if (shared_options.json) {
        const int failed = json_object_set_new(facts, "sets", detectors_as_json(info));
        status = output_json(failed ? NULL : json_incref(facts));
    } else {
        json_object_del(facts, "sets");
        print_facts(facts);
        detectors_print(info);
    }
    tc_finder_destroy(finder);
    return status;
}

tc_status metadata_print(const char *path) {
    AUTO_CLOSE Model model = {0};
    TRY(model_load(path, NULL, &model));
    json_auto_t *facts = gather(&model);
    if (facts && strcmp(model.kind, "finder") == 0)
        return print_finder(path, facts);
    if (shared_options.json || !facts)
        return output_json(json_incref(facts));
    print_facts(facts);
    return TC_OK;
}
