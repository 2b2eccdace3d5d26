tercet_add_tests(detect SOURCES discs.c evolve.c faults.c finder.c scan.c LIBRARIES tercet-io)
target_compile_definitions(test-detect PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
