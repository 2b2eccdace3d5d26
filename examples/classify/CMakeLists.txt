# A project of its own, which sees only Tercet's public headers.
cmake_minimum_required(VERSION 3.18)
project(ClassifyExample LANGUAGES C)

set(TERCET_APPS OFF CACHE BOOL "This example reads no picture files")
add_subdirectory(../.. tercet EXCLUDE_FROM_ALL)

add_executable(classify classify.c)
target_link_libraries(classify PRIVATE Tercet::tercet)
