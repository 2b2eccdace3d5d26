tercet_add_tests(segment SOURCES adapt.c scores.c segmenter.c)
target_compile_definitions(test-segment PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
