tercet_add_tests(segment SOURCES scores.c segmenter.c)
target_compile_definitions(test-segment PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
