/* Stands in for ONNX in a build without protobuf-c. */
#include "core/status.h"
#include "tercet/onnx.h"

static tc_status say_what_to_install(const char *path) {
    return FAIL(TC_UNAVAILABLE,
                "%s: this build has no ONNX: install libprotobuf-c-dev and protobuf-c-compiler, "
                "and build again",
                path);
}

tc_status tc_onnx_export(const tc_classifier *classifier, const char *path) {
    (void)classifier;
    return say_what_to_install(path);
}

tc_status tc_onnx_import(const char *path, const tc_onnx_options *options,
                         tc_classifier **classifier) {
    (void)options;
    *classifier = 0;
    return say_what_to_install(path);
}
