# libtercet: devices, operations and models. Each folder adds its own sources.
pkg_check_modules(Jansson REQUIRED IMPORTED_TARGET jansson)
find_package(OpenMP REQUIRED COMPONENTS C)

add_library(tercet STATIC)
add_library(Tercet::tercet ALIAS tercet)
target_include_directories(tercet PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(tercet PRIVATE PkgConfig::Jansson OpenMP::OpenMP_C ${CMAKE_DL_LIBS} m)

add_subdirectory(classify)
add_subdirectory(core)
add_subdirectory(device)
add_subdirectory(metrics)
add_subdirectory(model)
add_subdirectory(net)
add_subdirectory(pixels)
add_subdirectory(ops)

if(TERCET_APPS)
  add_subdirectory(io)
  add_subdirectory(plugins)
  add_subdirectory(dataset)
  add_subdirectory(plot)
endif()
