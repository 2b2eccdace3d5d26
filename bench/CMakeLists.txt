if(NOT TERCET_APPS)
  return()
endif()

find_package(OpenMP REQUIRED COMPONENTS C)

add_executable(bench-loading EXCLUDE_FROM_ALL loading.c)
target_link_libraries(bench-loading PRIVATE tercet-io OpenMP::OpenMP_C jpeg)
