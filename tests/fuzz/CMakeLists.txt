# A project of its own, for clang, that builds the parsers and none of the kernels. See fuzz.sh.
cmake_minimum_required(VERSION 3.18)
project(TercetFuzz LANGUAGES C)

get_filename_component(root ../.. ABSOLUTE)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Libraries REQUIRED IMPORTED_TARGET
  jansson libexif libjpeg libpng libprotobuf-c libtiff-4 stb zlib)
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)

set(sanitizers -fsanitize=address,undefined,fuzzer)
add_compile_options(${sanitizers} -fno-sanitize-recover=all -O1 -g1 -fopenmp -ffunction-sections
  -Wno-pass-failed)
# What calls a device is never reached from a parser, and is dropped before it is missed.
add_link_options(${sanitizers} -fopenmp -fuse-ld=lld LINKER:--gc-sections)
add_compile_definitions(_GNU_SOURCE TERCET_VERSION="fuzz")
include_directories(${root} ${root}/cl ${root}/include ${root}/src ${NIFTI_INCLUDE_DIR}
  ${PROJECT_BINARY_DIR})

add_custom_command(OUTPUT onnx.pb-c.c onnx.pb-c.h
  COMMAND protoc-c --c_out=. -I${root}/src/onnx onnx.proto
  DEPENDS ${root}/src/onnx/onnx.proto VERBATIM)
set(sources "")
foreach(folder classify core detect io metrics model net onnx ops pixels plugins records segment som)
  file(GLOB found CONFIGURE_DEPENDS ${root}/src/${folder}/*.c)
  list(APPEND sources ${found})
endforeach()
list(FILTER sources EXCLUDE REGEX "/(absent|launcher|mpi|pictures|plugin)\\.c$")
foreach(plugin bmp dicom nifti tiff_file)
  set_source_files_properties(${root}/src/plugins/${plugin}.c
    PROPERTIES COMPILE_DEFINITIONS tercet_codec=${plugin}_codec)
endforeach()

add_library(parsers STATIC ${sources} onnx.pb-c.c fuzz.c reading.c stand_ins.c)
target_link_libraries(parsers PUBLIC PkgConfig::Libraries csv nifti2 m)

foreach(target fcs layers model npy onnx picture table)
  add_executable(fuzz-${target} ${target}.c)
  target_link_libraries(fuzz-${target} PRIVATE parsers)
endforeach()
