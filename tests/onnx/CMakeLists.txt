tercet_add_tests(onnx SOURCES onnx.c LIBRARIES tercet-io)
target_compile_definitions(test-onnx PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
