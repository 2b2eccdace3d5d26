# Plain programs, so that they can be pointed at any device, and run under ThreadSanitizer.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_library(jobs STATIC jobs.c)
target_link_libraries(jobs PUBLIC tercet)
add_executable(two-threads threads.c)
add_executable(sweep-device sweep.c)
target_link_libraries(two-threads PRIVATE jobs)
target_link_libraries(sweep-device PRIVATE jobs)
add_test(NAME two-threads COMMAND two-threads simd)
set_tests_properties(two-threads PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)

if(TERCET_HAS_CUDA)
  add_library(mock-cuda MODULE mock_cuda.c)
  target_include_directories(mock-cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_options(mock-cuda PRIVATE -Wno-unused-parameter)
  set_target_properties(mock-cuda PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  foreach(program sweep-device two-threads)
    add_test(NAME ${program}-mock-cuda COMMAND ${program} cuda)
    set_tests_properties(${program}-mock-cuda PROPERTIES
      ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR})
  endforeach()
endif()
