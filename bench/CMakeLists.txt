if(NOT TERCET_APPS)
  return()
endif()

find_package(OpenMP REQUIRED COMPONENTS C)

add_executable(bench-alternation EXCLUDE_FROM_ALL alternation.c)
target_link_libraries(bench-alternation PRIVATE tercet)

add_executable(bench-loading EXCLUDE_FROM_ALL loading.c)
target_link_libraries(bench-loading PRIVATE tercet-io OpenMP::OpenMP_C jpeg)

# The peers of detect.py, each at its best on this machine.
add_library(talk-loop MODULE EXCLUDE_FROM_ALL talk_loop.c)
set_target_properties(talk-loop PROPERTIES PREFIX "")
target_compile_options(talk-loop PRIVATE -O3 -march=native -ffp-contract=fast)
target_link_libraries(talk-loop PRIVATE OpenMP::OpenMP_C)
add_custom_target(bench-peers)
add_dependencies(bench-peers talk-loop)
if(TERCET_HAS_CUDA)
  add_custom_command(TARGET bench-peers POST_BUILD
    COMMAND ${TERCET_NVCC} -O3 --shared -Xcompiler=-fPIC
      -arch=${TERCET_CUDA_ARCHITECTURE} ${CMAKE_CURRENT_SOURCE_DIR}/talk_kernel.cu
      -o ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/talk-kernel.so VERBATIM)
endif()

if(TARGET plugin-mpi)
  find_package(MPI REQUIRED QUIET COMPONENTS C)
  add_executable(bench-transpose-ranks EXCLUDE_FROM_ALL transpose_ranks.c)
  target_link_libraries(bench-transpose-ranks PRIVATE tercet MPI::MPI_C)
endif()
