tercet_add_tests(som SOURCES blobs.c faults.c nearest.c som.c)
target_compile_definitions(test-som PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")

if(TERCET_APPS)
  tercet_add_tests(records SOURCES records.c LIBRARIES tercet-io)
endif()
