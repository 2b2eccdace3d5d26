#include <criterion/criterion.h>
#include <stdint.h>

#include "core/file.h"
#include "core/memory.h"
#include "model/model.h"
#include "support/scratch.h"
#include "support/sweep.h"

static float weights[2][3] = {{1, -2, 3}, {0.5F, 1e-30F, 6}};
static unsigned char bounds[3] = {0, 128, 255};
static const ModelTensor tensors[] = {{"weights", MODEL_F32, 2, {2, 3}, weights},
                                      {"bounds", MODEL_U8, 1, {3}, bounds}};
static char *file;
static size_t size;

static json_t *describe(void) {
    return json_pack("{s[ss] s{sf}}", "names", "caf\xc3\xa9", "\"checksum\":\"", "scale", "by",
                     0.1);
}

static void save_sample(void) {
    scratch_enter();
    json_auto_t *description = describe();
    ASSERT_OK(model_save("sample", "map", description, tensors, COUNT_OF(tensors)));
    file = scratch_read("sample", &size);
}

TestSuite(model, .init = save_sample, .fini = scratch_leave);

Test(model, gives_back_what_was_saved) {
    AUTO_CLOSE Model model = {0};
    ASSERT_OK(model_load("sample", "map", &model));
    json_auto_t *description = describe();
    cr_assert(json_equal(model.description, description));
    float read[2][3];
    ASSERT_OK(model_read(&model, &(ModelTensor){"weights", MODEL_F32, 2, {2, 3}, read}));
    cr_assert_arr_eq(read, weights, sizeof weights);
    cr_assert(model_is_at("sample"));
}

Test(model, has_the_safetensors_layout) {
    uint64_t length;
    memcpy(&length, file, sizeof length);
    cr_assert_eq(length % 8, 0);
    cr_assert_eq(8 + length + sizeof weights + sizeof bounds, size);
    ASSERT_CONTAINS(file + 8,
                    "\"bounds\":{\"dtype\":\"U8\",\"shape\":[3],\"data_offsets\":[24,27]}");
    cr_assert_arr_eq(file + 8 + length, weights, sizeof weights);
}

Test(model, refuses_a_tensor_of_another_name_type_or_shape) {
    AUTO_CLOSE Model model = {0};
    ASSERT_OK(model_open(file, size, NULL, &model));
    float read[6];
    const ModelTensor wrong[] = {{"other", MODEL_F32, 2, {2, 3}, read},
                                 {"weights", MODEL_I32, 2, {2, 3}, read},
                                 {"weights", MODEL_F32, 2, {3, 2}, read}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        ASSERT_FAILS(model_read(&model, &wrong[i]), TC_BAD_DATA, wrong[i].name);
}

Test(model, refuses_every_truncation) {
    cr_log_info("%zu bad inputs", size);
    for (size_t kept = 0; kept < size; kept++) {
        AUTO_CLOSE Model model = {0};
        ASSERT_FAILS(model_open(file, kept, NULL, &model), TC_BAD_DATA,
                     kept < 42 ? "not a Tercet model" : "truncated");
    }
}

Test(model, refuses_every_flipped_bit) {
    cr_log_info("%zu bad inputs", 8 * size);
    for (size_t bit = 0; bit < 8 * size; bit++) {
        unsigned char *byte = (unsigned char *)file + bit / 8;
        *byte ^= (unsigned char)(1U << bit % 8);
        AUTO_CLOSE Model model = {0};
        cr_assert_eq(model_open(file, size, NULL, &model), TC_BAD_DATA, "bit %zu", bit);
        *byte ^= (unsigned char)(1U << bit % 8);
    }
}

Test(model, names_a_newer_version) {
    strstr(file + 8, "\"version\":\"1\"")[strlen("\"version\":\"")] = '7';
    ASSERT_OK(file_replace("future", file, size));
    AUTO_CLOSE Model model = {0};
    ASSERT_FAILS(model_load("future", "map", &model), TC_BAD_DATA,
                 "future: the model has format version 7, newer");
}

Test(model, names_another_kind) {
    AUTO_CLOSE Model model = {0};
    ASSERT_FAILS(model_load("sample", "classifier", &model), TC_BAD_DATA,
                 "sample: the model is a map, not a classifier");
}

static tc_status save_again(void *context) {
    (void)context;
    json_auto_t *description = describe();
    return model_save("sample", "map", description, tensors, COUNT_OF(tensors));
}

static void assert_sample_is_unchanged(void *context) {
    (void)context;
    size_t size_now;
    AUTO_FREE char *now = scratch_read("sample", &size_now);
    cr_assert(size_now == size && memcmp(now, file, size) == 0);
}

static tc_status load_and_compare(void *expected) {
    AUTO_CLOSE Model model = {0};
    TRY(model_load("sample", "map", &model));
    cr_assert(json_equal(model.description, expected));
    TRY(model_unpack(model.description, "{s{sF}}", "scale", "by", &(double){0}));
    return model_read(&model, &tensors[0]);
}

Test(model, every_allocation_may_fail) {
    json_auto_t *description = describe();
    SWEEP(.work = save_again, .after = assert_sample_is_unchanged);
    SWEEP(.work = load_and_compare, .context = description);
}
