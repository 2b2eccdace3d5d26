#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/fault.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/names.h"
#include "model/layout.h"

#define SIGNATURE "{\"" LAYOUT_METADATA "\":{\"format\":\"" LAYOUT_FORMAT "\""

enum {
    JSON_BYTES_PER_CHARACTER = 32 /* once parsed; a list of one-letter names takes 20 */
};

static bool has_signature(const char *bytes, size_t size) {
    return size >= LAYOUT_PREFIX_BYTES + strlen(SIGNATURE) &&
           memcmp(bytes + LAYOUT_PREFIX_BYTES, SIGNATURE, strlen(SIGNATURE)) == 0;
}

bool model_is_at(const char *path) {
    char start[LAYOUT_PREFIX_BYTES + sizeof SIGNATURE];
    return file_read_part(path, 0, start, sizeof start) == TC_OK &&
           has_signature(start, sizeof start);
}

static tc_status fail_as_altered(void) {
    return FAIL(TC_BAD_DATA, "the model is damaged or was altered: its checksum does not match");
}

/* Jansson's parser drops a character when an allocation fails, so room for it is proven first.
 * What is not JSON gives NULL. */
tc_status model_parse_json(const char *text, size_t size, json_t **value) {
    void *room = memory_resized(NULL, size + 1024, JSON_BYTES_PER_CHARACTER);
    if (!room)
        return TC_OUT_OF_MEMORY;
    memory_free(room);
    const long schedule = fault_schedule(0);
    *value = json_loadb(text, size, JSON_DECODE_ANY, NULL);
    fault_schedule(schedule);
    return TC_OK;
}

static const char *metadata_text(const Model *model, const char *key) {
    return json_string_value(json_object_get(json_object_get(model->header, LAYOUT_METADATA), key));
}

static tc_status parse_header(const char *bytes, size_t size, Model *model) {
    if (!has_signature(bytes, size))
        return FAIL(TC_BAD_DATA, "not a Tercet model%s", size ? "" : ": it is empty");
    uint64_t header_size;
    memcpy(&header_size, bytes, sizeof header_size);
    if (header_size > size - LAYOUT_PREFIX_BYTES)
        return FAIL(TC_BAD_DATA, "the model is truncated, within its header");
    TRY(model_parse_json(bytes + LAYOUT_PREFIX_BYTES, (size_t)header_size, &model->header));
    model->data = bytes + LAYOUT_PREFIX_BYTES + header_size;
    model->data_size = size - LAYOUT_PREFIX_BYTES - (size_t)header_size;

    const char *version = metadata_text(model, "version");
    model->kind = metadata_text(model, "kind");
    model->checksum = metadata_text(model, "checksum");
    if (!version || !model->kind || !model->checksum)
        return fail_as_altered();
    /* Before the checksum, which a later version may work out differently. */
    const long number = strtol(version, NULL, 10);
    if (number > MODEL_VERSION)
        return FAIL(TC_BAD_DATA,
                    "the model has format version %ld, newer than the %d that Tercet %s reads; "
                    "upgrade Tercet",
                    number, MODEL_VERSION, tc_version());
    model->version = (int)number;
    return TC_OK;
}

static json_int_t data_offset(const json_t *entry, size_t which) {
    return json_integer_value(json_array_get(json_object_get(entry, "data_offsets"), which));
}

static tc_status check_whole(const char *bytes, size_t size, const Model *model) {
    json_int_t end = 0;
    const char *name;
    json_t *entry;
    json_object_foreach (model->header, name, entry)
        if (data_offset(entry, 1) > end)
            end = data_offset(entry, 1);
    if ((uint64_t)end > model->data_size)
        return FAIL(TC_BAD_DATA, "the model is truncated: %" PRIu64 " bytes are missing",
                    (uint64_t)end - model->data_size);

    char digits[LAYOUT_CHECKSUM_DIGITS + 1];
    const size_t place = layout_checksum(bytes, size, digits);
    if (!place || memcmp(bytes + place, digits, LAYOUT_CHECKSUM_DIGITS) != 0)
        return fail_as_altered();
    return TC_OK;
}

static tc_status parse_description(Model *model) {
    static const char *const envelope[] = {"format", "version", "kind", "checksum"};
    model->description = json_object();
    if (!model->description)
        return layout_fail_for_memory();
    const char *key;
    json_t *text;
    json_object_foreach (json_object_get(model->header, LAYOUT_METADATA), key, text) {
        if (names_find(envelope, COUNT_OF(envelope), key) >= 0)
            continue;
        json_t *value;
        TRY(model_parse_json(json_string_value(text), json_string_length(text), &value));
        if (!value)
            return FAIL(TC_BAD_DATA, "the model's \"%s\" is not JSON", key);
        if (json_object_set_new(model->description, key, value) != 0)
            return layout_fail_for_memory();
    }
    return TC_OK;
}

tc_status model_open(const void *bytes, size_t size, const char *kind, Model *model) {
    *model = (Model){0};
    TRY(parse_header(bytes, size, model));
    TRY(check_whole(bytes, size, model));
    if (kind && strcmp(kind, model->kind) != 0)
        return FAIL(TC_BAD_DATA, "the model is a %s, not a %s", model->kind, kind);
    return parse_description(model);
}

tc_status model_load(const char *path, const char *kind, Model *model) {
    *model = (Model){0};
    char *contents;
    size_t size;
    TRY(file_read(path, LAYOUT_MOST_BYTES, &contents, &size));
    const tc_status status = model_open(contents, size, kind, model);
    model->contents = contents;
    return status == TC_OK ? TC_OK : FAIL(status, "%s: %s", path, tc_error_message());
}

void model_close(Model *model) {
    json_decref(model->description);
    json_decref(model->header);
    memory_free(model->contents);
    *model = (Model){0};
}

tc_status model_read(const Model *model, const ModelTensor *tensor) {
    const json_t *entry = json_object_get(model->header, tensor->name);
    const uint64_t start = (uint64_t)data_offset(entry, 0);
    const uint64_t bytes = layout_bytes(tensor);
    json_auto_t *expected = layout_entry(tensor, start);
    if (!expected)
        return layout_fail_for_memory();
    if (start > model->data_size || bytes > model->data_size - start ||
        !json_equal(entry, expected))
        return FAIL(TC_BAD_DATA, "the model has no tensor \"%s\" of the right type and shape",
                    tensor->name);
    memcpy(tensor->values, model->data + start, (size_t)bytes);
    return TC_OK;
}

tc_status model_unpack(json_t *value, const char *format, ...) {
    json_error_t error;
    va_list arguments;
    va_start(arguments, format);
    const int failed = json_vunpack_ex(value, &error, 0, format, arguments);
    va_end(arguments);
    if (failed && json_error_code(&error) == json_error_out_of_memory)
        return layout_fail_for_memory();
    return failed ? FAIL(TC_BAD_DATA, "%s", error.text) : TC_OK;
}

tc_status model_unpack_names(const json_t *list, size_t most, const char **names, int *count) {
    if (!json_is_array(list) || json_array_size(list) > most)
        return FAIL(TC_BAD_DATA, "expected a list of at most %zu names", most);
    *count = (int)json_array_size(list);
    for (int i = 0; i < *count; i++)
        TRY(model_unpack(json_array_get(list, i), "s", &names[i]));
    return TC_OK;
}

/* Past the checksum, a fault is in the program that wrote the file, and not in the call. */
static tc_status restore(const ModelKind *kind, const Model *model, const char *name, void *place) {
    const tc_status status = kind->restore(model, place);
    if (status == TC_OK || status == TC_OUT_OF_MEMORY)
        return status;
    return FAIL(TC_BAD_DATA, "%s: not a sound %s: %s", name, kind->thing, tc_error_message());
}

static tc_status clear_handle(const ModelKind *kind, void *place) {
    REQUIRE(place, "there is no place for the %s", kind->thing);
    memcpy(place, &(void *){NULL}, sizeof(void *));
    return TC_OK;
}

tc_status model_restore_file(const ModelKind *kind, const char *path, void *place) {
    TRY(clear_handle(kind, place));
    REQUIRE(path, "there is no path to load the %s from", kind->thing);
    AUTO_CLOSE Model model = {0};
    TRY(model_load(path, kind->name, &model));
    return restore(kind, &model, path, place);
}

tc_status model_restore_bytes(const ModelKind *kind, const void *bytes, size_t size, void *place) {
    TRY(clear_handle(kind, place));
    REQUIRE(bytes, "there are no bytes to decode the %s from", kind->thing);
    AUTO_CLOSE Model model = {0};
    TRY(model_open(bytes, size, kind->name, &model));
    return restore(kind, &model, "the model", place);
}
