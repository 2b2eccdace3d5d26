find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
target_include_directories(tercet SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_sources(tercet PRIVATE
  opencl/backend.c opencl/discovery.c opencl/driver.c opencl/process.c opencl/programs.c)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl)
tercet_add_kernels(tercet ${kernels})
