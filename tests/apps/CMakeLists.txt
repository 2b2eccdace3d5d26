tercet_add_tests(apps SOURCES classifiers.c shell.c usage.c LIBRARIES tercet-io PkgConfig::Jansson)
target_compile_definitions(test-apps PRIVATE PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(test-apps tercet-tool tercet-skin tercet-xray)
