find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
target_include_directories(tercet SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_sources(tercet PRIVATE
  opencl/backend.c opencl/discovery.c opencl/driver.c opencl/process.c opencl/programs.c)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl)
tercet_add_kernels(tercet ${kernels})

set(dialect ${CMAKE_CURRENT_BINARY_DIR}/dialect.opencl)
tercet_flatten_opencl("" ${dialect})
target_sources(tercet-kernels PRIVATE opencl/dialect_text.c)
set_source_files_properties(opencl/dialect_text.c PROPERTIES
  OBJECT_DEPENDS ${dialect} COMPILE_DEFINITIONS DIALECT_PATH="${dialect}")
