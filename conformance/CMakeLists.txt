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

add_executable(tercet-conformance main.c results.c)
target_link_libraries(tercet-conformance PRIVATE tercet-cases tercet-command)
