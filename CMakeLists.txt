cmake_minimum_required(VERSION 3.18)
project(Tercet VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
endif()

option(TERCET_APPS "Build libtercet-io and the apps, which need the picture libraries" ON)
option(TERCET_TESTS "Build the Criterion tests" OFF)
option(TERCET_WERROR "Treat warnings as errors" OFF)
set(TERCET_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(CompilerSettings)
include(Kernels)

find_package(PkgConfig REQUIRED)

add_subdirectory(src)
add_subdirectory(cl)
add_subdirectory(cuda)
add_subdirectory(simd)
add_subdirectory(apps)
add_subdirectory(bench)
add_subdirectory(conformance)

if(TERCET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
