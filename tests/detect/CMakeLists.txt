tercet_add_tests(detect SOURCES discs.c evolve.c finder.c scan.c)
target_compile_definitions(test-detect PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
