/* ONNX graphs, with a file of external weights beside them. */
#include "tercet/onnx.h"

#include "fuzz.h"

void fuzz(char *bytes, size_t size) {
    tc_classifier *classifier;
    fuzz_affords(tc_onnx_import(fuzz_save(bytes, size), NULL, &classifier));
    tc_classifier_destroy(classifier);
}
