# tercet_add_kernels(TARGET FILE.cl...) builds kernels for every backend and adds them to TARGET.
# Each FILE.cl holds the kernel named FILE, whose signature is in FILE.h beside it.
#
# Other projects call it too, from their own scope, so it reads only the cache and the files around
# this one, which are installed as they lie in the source.

find_path(SIMDE_INCLUDE_DIR simde/x86/sse2.h)
set(TERCET_CUDA_ARCHITECTURE all-major CACHE STRING "nvcc's -arch, such as sm_87")

function(_tercet_object_library target part)
  add_library(${family}-${part} OBJECT)
  set_target_properties(${family}-${part} PROPERTIES
    C_STANDARD 11 POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF)
  target_include_directories(${family}-${part} PRIVATE ${root} ${root}/cl ${root}/src)
  # The dialect's headers cannot be held to every project's choice of warnings.
  target_compile_options(${family}-${part} PRIVATE $<$<NOT:$<BOOL:${TERCET_WERROR}>>:-Wno-error>)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${family}-${part}>)
endfunction()

# One library a level, so that SIMDe is parsed once.
function(_tercet_simd_library target level)
  set(library ${family}-${level})
  set(flags ${TERCET_LEVEL_${level}})
  list(POP_FRONT flags header)
  _tercet_object_library(${target} ${level})
  target_include_directories(${library} SYSTEM PRIVATE ${SIMDE_INCLUDE_DIR})
  target_compile_definitions(${library} PRIVATE SIMD_LEVEL=${level} SIMD_HEADER="simd/${header}")
  if(TERCET_SANITIZE)
    target_compile_definitions(${library} PRIVATE SIMD_KEEP_LOOPS)
  endif()
  # A kernel need not use all that KERNEL hands it, and moves integers as the bits of floats.
  target_compile_options(${library} PRIVATE ${flags} -O2 "SHELL:-fno-fast-math -ffp-contract=off"
    -fno-strict-aliasing -Wno-unused-parameter -Wno-psabi)
  target_precompile_headers(${library} PRIVATE ${root}/simd/target.h)
endfunction()

# Sets `aliases`, by which each level that the kernel is not built for borrows the best that it is.
function(_tercet_build_simd target name source stem entries)
  file(CONFIGURE OUTPUT ${stem}.simd.c CONTENT "#include \"simd/target.h\"\n${entries}")
  set(levels ${TERCET_LEVELS})
  file(STRINGS ${source} narrow_lines REGEX "#include .*narrow")
  if(narrow_lines)
    # Or GCC moves a tile's integer additions to the end, and spills all of its products.
    set_source_files_properties(${stem}.simd.c PROPERTIES
      COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-fno-tree-reassoc;-fno-tree-ter>")
  else()
    list(REMOVE_ITEM levels "${TERCET_BYTE_LEVEL}")
  endif()

  set(aliases "")
  list(GET levels 0 best)
  foreach(level IN LISTS TERCET_ALL_LEVELS)
    if(NOT level IN_LIST levels)
      string(APPEND aliases "#define tc_${name}_${level} tc_${name}_${best}\n")
      continue()
    endif()
    if(NOT TARGET ${family}-${level})
      _tercet_simd_library(${target} ${level})
    endif()
    target_sources(${family}-${level} PRIVATE ${stem}.simd.c)
  endforeach()
  set(aliases "${aliases}" PARENT_SCOPE)
endfunction()

function(tercet_flatten_opencl source output)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  set(flatten ${root}/cmake/FlattenKernel.cmake)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${root}/cl -DSOURCE=${source} -DOUTPUT=${output} -P ${flatten}
    DEPENDS ${source} ${flatten} DEPFILE ${output}.d VERBATIM)
endfunction()

function(_tercet_build_cuda stem entries)
  file(CONFIGURE OUTPUT ${stem}.cu CONTENT "#include \"cuda/target.h\"\n${entries}")
  add_custom_command(OUTPUT ${stem}.fatbin
    COMMAND ${TERCET_NVCC} --fatbin -std=c++17 -arch=${TERCET_CUDA_ARCHITECTURE}
      --fmad=false -Xfatbin=-compress-all --diag-suppress=177 -I${root} -I${root}/cl
      -MD -MF ${stem}.fatbin.d ${stem}.cu -o ${stem}.fatbin
    DEPENDS ${stem}.cu DEPFILE ${stem}.fatbin.d VERBATIM)
endfunction()

function(_tercet_add_kernel target source)
  cmake_path(GET source STEM name)
  cmake_path(REPLACE_EXTENSION source h OUTPUT_VARIABLE header)
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "${source}: a kernel takes its file's name, which must be an identifier")
  elseif(NOT (EXISTS ${source} AND EXISTS ${header}))
    message(FATAL_ERROR "The kernel ${name} needs ${source}, and its signature in ${header}")
  endif()
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${family}-kernels/${name})
  string(CONCAT entries "#include \"${source}\"\n"
    "#define ENTRY_OF(...) ENTRY(${name}, __VA_ARGS__)\nKERNEL_ENTRIES(${name})\n")

  _tercet_build_simd(${target} ${name} ${source} ${stem} "${entries}")
  tercet_flatten_opencl(${source} ${stem}.opencl)
  if(TERCET_NVCC)
    set(fatbin ${stem}.fatbin)
    _tercet_build_cuda(${stem} "${entries}")
  else()
    set(fatbin ${stem}.empty)
    file(CONFIGURE OUTPUT ${fatbin} CONTENT "")
  endif()

  string(CONCAT definition "#include \"device/kernel_define.h\"\n#include \"${header}\"\n"
    "KERNEL_DEFINE(${name}, \"${stem}.opencl\", \"${fatbin}\")\n")
  file(CONFIGURE OUTPUT ${stem}.c CONTENT "${aliases}${definition}")
  set_source_files_properties(${stem}.c PROPERTIES OBJECT_DEPENDS "${stem}.opencl;${fatbin}")
  target_sources(${family}-kernels PRIVATE ${stem}.c)
endfunction()

function(tercet_add_kernels target)
  if(NOT SIMDE_INCLUDE_DIR)
    message(FATAL_ERROR "Kernels need SIMDe: install libsimde-dev, or set SIMDE_INCLUDE_DIR")
  elseif(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "Kernels are built as C: add it to the LANGUAGES of project()")
  endif()
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  include(${root}/cmake/SimdLevels.cmake)

  # The object libraries are FAMILY-PART. Rules and source properties hold only in the directory
  # that made them, so each further directory has a family of its own.
  set(family ${target})
  if(TARGET ${family}-kernels)
    get_target_property(home ${family}-kernels BINARY_DIR)
    if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
      string(MD5 digest "${CMAKE_CURRENT_BINARY_DIR}")
      string(SUBSTRING ${digest} 0 8 digest)
      set(family ${target}-${digest})
    endif()
  endif()
  if(NOT TARGET ${family}-kernels)
    _tercet_object_library(${target} kernels)
  endif()
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    _tercet_add_kernel(${target} ${file})
  endforeach()
  # For dialect/signature.h, which each kernel's header includes.
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}/cl>)
endfunction()

# Sets TERCET_NVCC, which is empty if kernels are not to be built for CUDA.
function(tercet_find_nvcc wanted)
  set(nvcc "")
  if(wanted AND NOT CMAKE_CROSSCOMPILING)
    find_package(CUDAToolkit QUIET)
    if(CUDAToolkit_NVCC_EXECUTABLE)
      set(nvcc ${CUDAToolkit_NVCC_EXECUTABLE})
    endif()
  endif()
  set(TERCET_NVCC "${nvcc}" CACHE INTERNAL "")
  set(CUDAToolkit_INCLUDE_DIRS ${CUDAToolkit_INCLUDE_DIRS} PARENT_SCOPE)
endfunction()
