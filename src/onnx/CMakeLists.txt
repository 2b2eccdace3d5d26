option(TERCET_ONNX "Export and import ONNX, if protobuf-c is found" ON)
pkg_check_modules(Protobuf IMPORTED_TARGET GLOBAL libprotobuf-c)
find_program(PROTOC_C protoc-c)
if(NOT (TERCET_ONNX AND Protobuf_FOUND AND PROTOC_C))
  message(STATUS "No ONNX: install libprotobuf-c-dev and protobuf-c-compiler")
  target_sources(tercet-io PRIVATE absent.c)
  return()
endif()

add_custom_command(OUTPUT onnx.pb-c.c onnx.pb-c.h
  COMMAND ${PROTOC_C} --c_out=. -I${CMAKE_CURRENT_SOURCE_DIR} onnx.proto
  DEPENDS onnx.proto VERBATIM)
add_library(tercet-onnx OBJECT chain.c document.c export.c import.c operators.c onnx.pb-c.c)
target_include_directories(tercet-onnx SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tercet-onnx PUBLIC PkgConfig::Protobuf PRIVATE tercet PkgConfig::Jansson)
target_sources(tercet-io PRIVATE $<TARGET_OBJECTS:tercet-onnx>)
target_link_libraries(tercet-io PRIVATE PkgConfig::Protobuf)
