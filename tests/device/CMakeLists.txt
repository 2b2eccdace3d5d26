# Stand-ins: a driver that aborts if it is ever loaded, and a loader that has no functions.
add_library(aborting-driver MODULE mock/aborting_driver.c)
add_library(empty-loader MODULE mock/empty_loader.c)
set_target_properties(aborting-driver empty-loader PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(empty-loader PROPERTIES OUTPUT_NAME OpenCL SUFFIX .so.1)

tercet_add_tests(device SOURCES buffers.c drivers.c interop.c kernel_cache.c launch.c process.c)
add_dependencies(test-device aborting-driver empty-loader tercet-conformance)
target_compile_definitions(test-device PRIVATE MOCK_FOLDER="${CMAKE_CURRENT_BINARY_DIR}"
  CONFORMANCE="$<TARGET_FILE:tercet-conformance>")
