#include "shell.h"

TestSuite(usage, .init = scratch_enter, .fini = scratch_leave);

Test(usage, every_program_has_help_and_a_version) {
    shell(0, "tercet --version; tercet-xray --version; tercet-skin train --version");
    ASSERT_CONTAINS(out, "tercet-skin 0.");
    shell(0, "tercet --help; tercet-xray --help; tercet-skin train --help");
    ASSERT_CONTAINS(out, "not a medical device");
    ASSERT_CONTAINS(out, "--sensitivity");
    cr_assert_str_empty(err);
}

Test(usage, wrong_usage_exits_with_2_and_names_the_fault) {
    static const char *const cases[][2] = {
        {"tercet-xray", "expected a verb"},
        {"tercet-xray fly", "fly: unknown verb"},
        {"tercet-xray predict model", "expected MODEL PATH..."},
        {"tercet-xray evaluate a b c", "c: one argument too many"},
        {"tercet-xray train set", "-o MODEL"},
        {"tercet-xray train set -o m --colour", "--colour: unknown option"},
        {"tercet-xray train set -o m --epochs 0", "--epochs"},
        {"tercet-xray train set -o m --rate 0,1", "--rate"},
        {"tercet-xray train set -o m --sensitivity 95", "such as 0.95"},
        {"tercet-xray train set -o m --optimizer lion", "adam or sgd"},
        {"tercet-xray train set -o m --augment blur=1", "rotation"},
        {"tercet-xray train set -o m --layers 'conv 4, sparkle'", "sparkle"},
        {"tercet-xray train set -o m --layers 'dense 4, batchnorm' --batch 1", "batches of two"},
        {"tercet-xray train set -o m --memory lots", "--memory"},
        {"tercet-xray train set -o m --positive nobody", "clear, hazy"}};
    shell(0, "tercet draw xray set --count 2");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        shell(2, cases[i][0]);
        ASSERT_CONTAINS(err, cases[i][1]);
        cr_assert_str_empty(out);
    }
}

Test(usage, a_pipe_is_refused_without_waiting) {
    shell(1, "mkfifo pipe; timeout 30 tercet inspect pipe");
    ASSERT_CONTAINS(err, "pipe: not a regular file");
}

Test(usage, a_full_disk_is_a_failure) {
    shell(1, "tercet --help >/dev/full");
    ASSERT_CONTAINS(err, "standard output");
}

Test(usage, devices_are_listed_without_any_opencl_platform) {
    const json_t *list = shell_json("mkdir none; OCL_ICD_VENDORS=$PWD/none tercet devices --json");
    bool has_simd = false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *backend =
            json_string_value(json_object_get(json_array_get(list, i), "backend"));
        has_simd |= strcmp(backend, "simd") == 0;
    }
    cr_assert(has_simd);
}
