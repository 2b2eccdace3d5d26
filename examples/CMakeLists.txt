# A project of its own. It finds an installed Tercet, or fetches one if given -DREPOSITORY=URL.
cmake_minimum_required(VERSION 3.21)
project(TercetExamples LANGUAGES C)

if(REPOSITORY)
  include(FetchContent)
  set(TERCET_IO ON)
  FetchContent_Declare(Tercet GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(Tercet)
else()
  find_package(Tercet 0.1 REQUIRED COMPONENTS io check)
endif()

add_executable(classify classify/classify.c)
target_link_libraries(classify PRIVATE Tercet::tercet)

add_executable(pictures pictures/pictures.c)
target_link_libraries(pictures PRIVATE Tercet::io)

add_executable(predict board/predict.c)
target_link_libraries(predict PRIVATE Tercet::tercet-static)

add_executable(check-swish kernel/check.c)
tercet_add_kernels(check-swish kernel/swish.cl)
target_link_libraries(check-swish PRIVATE Tercet::check m)

find_package(OpenCL)
if(OpenCL_FOUND)
  add_executable(queue queue/opencl.c)
  target_link_libraries(queue PRIVATE Tercet::tercet OpenCL::OpenCL)
endif()
