pkg_check_modules(Criterion REQUIRED IMPORTED_TARGET criterion)
pkg_check_modules(Jansson REQUIRED IMPORTED_TARGET jansson)

add_library(test-support STATIC support/scratch.c support/sweep.c)
target_include_directories(test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test-support PUBLIC tercet PkgConfig::Criterion PkgConfig::Jansson m)

# GCC 12's LeakSanitizer misjudges the bounds of a loaded library's thread-local block when that
# happens to start 16 bytes into a page, and crashes. It finds the block without that guess.
set(leak_options suppressions=${CMAKE_CURRENT_SOURCE_DIR}/driver_leaks.txt:intercept_tls_get_addr=0)
string(APPEND leak_options :print_suppressions=0)

# One Criterion program, test-NAME, for each folder.
function(tercet_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(test-${name} ${arg_SOURCES})
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(test-${name} PRIVATE test-support ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT LSAN_OPTIONS=${leak_options})
endfunction()

add_subdirectory(classify)
add_subdirectory(conformance)
add_subdirectory(core)
add_subdirectory(device)
add_subdirectory(detect)
add_subdirectory(faults)
add_subdirectory(metrics)
add_subdirectory(model)
add_subdirectory(net)
add_subdirectory(segment)
add_subdirectory(som)

if(TERCET_APPS)
  add_subdirectory(apps)
  add_subdirectory(dataset)
  add_subdirectory(io)
endif()

# The fuzzers are a project of their own. Here they are only held to the compiler's warnings.
if(TERCET_APPS)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
  add_library(fuzz-sources OBJECT ${fuzz_sources})
  target_link_libraries(fuzz-sources PRIVATE tercet-io PkgConfig::Jansson)
endif()

if(TARGET tercet-onnx)
  add_subdirectory(onnx)
endif()
