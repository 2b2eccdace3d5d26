tercet_add_tests(classify SOURCES bars.c checkpoint.c classifier.c faults.c federation.c train.c)
target_compile_definitions(test-classify PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
