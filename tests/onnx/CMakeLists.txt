tercet_add_tests(onnx SOURCES onnx.c scaling.c LIBRARIES tercet-io PkgConfig::Protobuf)
target_include_directories(test-onnx SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/src/onnx)
target_compile_definitions(test-onnx PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
