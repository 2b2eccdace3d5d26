/* The verbs quantize, export and import. */
#include "shell.h"

static void train_small_model(void) {
    scratch_enter();
    shell(0, "tercet draw xray set --count 24; tercet-xray train set -o model --size 16 --layers "
             "'conv 8, relu, maxpool 2, dense 16, relu' --epochs 10 --rate 0.01 --device simd");
}

TestSuite(edge, .init = train_small_model, .fini = scratch_leave);

Test(edge, quantize_compares_the_two_models_with_labels_or_without) {
    const json_t *report = shell_json("tercet-xray quantize model set -o model8 --json");
    cr_assert_eq(number_at(report, "count"), 24);
    cr_assert_gt(number_at(report, "largest_change"), 0);
    cr_assert_lt(number_at(report, "largest_change"), 0.05);
    const double auc = number_at(json_object_get(report, "int8"), "auc");
    cr_assert_eq(number_at(shell_json("tercet-xray evaluate model8 set --json"), "auc"), auc);
    shell(0, "tercet-xray quantize model set/hazy -o model8");
    ASSERT_CONTAINS(out, "of 12 labels");
    ASSERT_CONTAINS(err, "accuracy is not measured");
}

Test(edge, an_int8_model_is_refused_where_floats_are_needed) {
    shell(0, "tercet-xray quantize model set -o model8");
    static const char *const commands[] = {"tercet-xray train set -o out --init model8",
                                           "tercet-xray quantize model8 set -o out",
                                           "tercet-xray export model8 -o out"};
    for (int i = 0; i < 3; i++) {
        shell(1, commands[i]);
        ASSERT_CONTAINS(err, "model8: the model is int8");
    }
    shell(2, "tercet-xray predict model8 set --precision fp16");
    shell(1, "tercet-xray predict model set --precision fp16 --device simd");
    ASSERT_CONTAINS(err, "needs a GPU");
    shell(0, "cp model kept; ! tercet-xray quantize model set -o model && cmp model kept");
}

#if HAS_ONNX
Test(edge, a_model_survives_export_and_import) {
    const double loss = number_at(shell_json("tercet-xray evaluate model set --json"), "loss");
    shell(0, "tercet-xray export model -o m.onnx && tercet-skin import m.onnx -o back");
    cr_assert_float_eq(number_at(shell_json("tercet-skin evaluate back set --json"), "loss"), loss,
                       1e-5);
    shell(0, "tercet-xray import m.onnx -o back --classes 'a, b' && tercet-xray predict back set");
    ASSERT_CONTAINS(out, "file,label,a,b\n");
    shell(2, "tercet-xray import m.onnx -o back --mean 0.5,0.5");
    shell(0, "cp m.onnx kept; ! tercet-xray import m.onnx -o m.onnx && cmp m.onnx kept");
}
#endif
