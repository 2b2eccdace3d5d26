file(GLOB references CONFIGURE_DEPENDS reference/*.c)
add_library(tercet-reference STATIC ${references})
target_include_directories(tercet-reference PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tercet-reference PUBLIC tercet m)

add_library(tercet-harness STATIC harness/check.c harness/detectors.c harness/lessons.c harness/nets.c harness/suite.c harness/volumes.c)
target_link_libraries(tercet-harness PUBLIC tercet-reference)

file(GLOB cases CONFIGURE_DEPENDS cases/*.c)
add_library(tercet-cases STATIC ${cases})
target_link_libraries(tercet-cases PUBLIC tercet-harness)
tercet_add_kernels(tercet-cases kernels/primitive.cl)

# Users link this as libtercet-check.
add_library(tercet-runner STATIC runner/public.c runner/results.c runner/runner.c)
target_link_libraries(tercet-runner PUBLIC tercet-harness PRIVATE tercet-command)

add_executable(tercet-conformance main.c)
target_link_libraries(tercet-conformance PRIVATE tercet-cases tercet-runner)
