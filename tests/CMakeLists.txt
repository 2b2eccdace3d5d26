pkg_check_modules(Criterion REQUIRED IMPORTED_TARGET criterion)

# One Criterion program, test-NAME, for each folder.
function(tercet_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(test-${name} ${arg_SOURCES})
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(test-${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test-${name} PRIVATE tercet PkgConfig::Criterion m ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND test-${name})
endfunction()

add_subdirectory(core)
