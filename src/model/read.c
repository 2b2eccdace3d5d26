#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/file.h"
#include "core/memory.h"
#include "model/layout.h"

#define SIGNATURE "{\"" LAYOUT_METADATA "\":{\"format\":\"" LAYOUT_FORMAT "\""

static const size_t most_file_bytes = INT32_MAX;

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

static tc_status parse_header(const char *bytes, size_t size, Model *model) {
    if (!has_signature(bytes, size))
        return FAIL(TC_BAD_DATA, "not a Tercet model%s", size ? "" : ": it is empty");
    uint64_t header_size;
    memcpy(&header_size, bytes, sizeof header_size);
    if (header_size > size - LAYOUT_PREFIX_BYTES)
        return FAIL(TC_BAD_DATA, "the model is truncated, within its header");
    model->header = json_loadb(bytes + LAYOUT_PREFIX_BYTES, (size_t)header_size, 0, NULL);
    model->data = bytes + LAYOUT_PREFIX_BYTES + header_size;
    model->data_size = size - LAYOUT_PREFIX_BYTES - (size_t)header_size;

    const char *version;
    if (json_unpack(model->header, "{s{ss ss ss}}", LAYOUT_METADATA, "version", &version, "kind",
                    &model->kind, "checksum", &model->checksum) != 0)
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
    model->description = json_copy(json_object_get(model->header, LAYOUT_METADATA));
    if (!model->description)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory for the model's header");
    for (size_t i = 0; i < COUNT_OF(envelope); i++)
        json_object_del(model->description, envelope[i]);

    const char *key;
    json_t *text;
    json_object_foreach (model->description, key, text)
        if (json_object_set_new(model->description, key,
                                json_loads(json_string_value(text), JSON_DECODE_ANY, NULL)))
            return FAIL(TC_BAD_DATA, "the model's \"%s\" is not JSON", key);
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
    TRY(file_read(path, most_file_bytes, &contents, &size));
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
    return failed ? FAIL(TC_BAD_DATA, "%s", error.text) : TC_OK;
}

tc_status model_blame(tc_status status, const char *name, const char *thing) {
    if (status == TC_OK || status == TC_OUT_OF_MEMORY)
        return status;
    return FAIL(TC_BAD_DATA, "%s: not a sound %s: %s", name, thing, tc_error_message());
}
