# tercet_add_kernels(TARGET FILE.cl...) builds kernels for every backend and adds them to TARGET.
# Each FILE.cl holds the kernel named FILE, whose signature is in FILE.h beside it.

# The SIMD levels of simd/entry.h: each one's header, then its flags.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(TERCET_LEVELS avx512 avx2 sse2)
  set(TERCET_BYTE_LEVEL avx512vnni)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm)")
  set(TERCET_LEVELS neon)
  if(CMAKE_SIZEOF_VOID_P EQUAL 8)
    set(TERCET_BYTE_LEVEL neondot)
  endif()
endif()
list(APPEND TERCET_LEVELS portable)
set(TERCET_LEVEL_avx512 avx512.h -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma)
set(TERCET_LEVEL_avx512vnni ${TERCET_LEVEL_avx512} -mavx512vnni)
set(TERCET_LEVEL_neondot neon.h -march=armv8.2-a+dotprod)
set(TERCET_LEVEL_avx2 avx2.h -mavx2 -mfma)
set(TERCET_LEVEL_sse2 sse2.h)
set(TERCET_LEVEL_neon neon.h)
set(TERCET_LEVEL_portable sse2.h -DSIMDE_NO_NATIVE)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  list(APPEND TERCET_LEVEL_neon -mfpu=neon-vfpv4)
endif()
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  # Scheduling before registers are given out makes the loop of dot products spill.
  list(APPEND TERCET_LEVEL_neondot -fno-schedule-insns -frename-registers)
  if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    list(APPEND TERCET_LEVEL_portable -fno-tree-slp-vectorize) # which crashes GCC 12 for ARMv7
  endif()
endif()

set(TERCET_KERNEL_INCLUDES ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/cl ${PROJECT_SOURCE_DIR}/include)
find_path(SIMDE_INCLUDE_DIR simde/x86/sse2.h REQUIRED)

option(TERCET_CUDA "Build the CUDA backend if nvcc is found" ON)
set(TERCET_CUDA_ARCHITECTURE all-major CACHE STRING "nvcc's -arch, such as sm_87")
if(TERCET_CUDA AND NOT CMAKE_CROSSCOMPILING)
  find_package(CUDAToolkit QUIET)
endif()
if(CUDAToolkit_NVCC_EXECUTABLE AND TERCET_CUDA)
  set(TERCET_HAS_CUDA 1)
  message(STATUS "CUDA backend: built for ${TERCET_CUDA_ARCHITECTURE}")
else()
  set(TERCET_HAS_CUDA 0)
  message(STATUS "CUDA backend: left out")
endif()

function(tercet_object_library target part)
  if(NOT TARGET ${target}-${part})
    add_library(${target}-${part} OBJECT)
    target_include_directories(${target}-${part} PRIVATE ${TERCET_KERNEL_INCLUDES})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}-${part}>)
  endif()
endfunction()

# One library a level, so that SIMDe is parsed once.
function(tercet_simd_library target level)
  set(library ${target}-${level})
  if(TARGET ${library})
    return()
  endif()
  set(flags ${TERCET_LEVEL_${level}})
  list(POP_FRONT flags header)
  tercet_object_library(${target} ${level})
  target_include_directories(${library} SYSTEM PRIVATE ${SIMDE_INCLUDE_DIR})
  target_compile_definitions(${library} PRIVATE SIMD_LEVEL=${level} SIMD_HEADER="simd/${header}")
  if(TERCET_SANITIZE)
    target_compile_definitions(${library} PRIVATE SIMD_KEEP_LOOPS)
  endif()
  # SIMDe's plain C for byte arithmetic counts on signed bytes wrapping.
  if(level STREQUAL "portable")
    list(APPEND flags -fwrapv)
  endif()
  # A kernel need not use all that KERNEL hands it, and moves integers as the bits of floats.
  target_compile_options(${library} PRIVATE ${flags} -O2 -fno-strict-aliasing
    -Wno-unused-parameter -Wno-psabi)
  target_precompile_headers(${library} PRIVATE ${PROJECT_SOURCE_DIR}/simd/target.h)
endfunction()

function(tercet_add_kernels target)
  file(GLOB_RECURSE shared_parts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cl/dialect/*.h
    ${PROJECT_SOURCE_DIR}/cl/kernels/parts/*)
  file(GLOB opencl_headers ${PROJECT_SOURCE_DIR}/cl/opencl/*.h)
  file(GLOB cuda_headers ${PROJECT_SOURCE_DIR}/cuda/*.h)
  foreach(file IN LISTS ARGN)
    get_filename_component(source ${file} ABSOLUTE)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(name ${source} NAME_WE)
    set(stem ${CMAKE_CURRENT_BINARY_DIR}/kernels/${name})
    set(inputs ${source} ${folder}/${name}.h ${shared_parts})
    string(CONCAT entries "#include \"${source}\"\n"
      "#define ENTRY_OF(...) ENTRY(${name}, __VA_ARGS__)\nKERNEL_ENTRIES(${name})\n")

    file(CONFIGURE OUTPUT ${stem}.simd.c CONTENT "#include \"simd/target.h\"\n${entries}")
    # The level with byte products is built only for kernels that include a narrow*.h or .cl.
    set(levels ${TERCET_LEVELS})
    set(alias "")
    file(STRINGS ${source} narrow_lines REGEX "#include .*narrow")
    if(narrow_lines)
      list(APPEND levels ${TERCET_BYTE_LEVEL})
      # Or GCC moves a tile's integer additions to the end, and spills all of its products.
      set_source_files_properties(${stem}.simd.c PROPERTIES
        COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-fno-tree-reassoc;-fno-tree-ter>")
    elseif(TERCET_BYTE_LEVEL)
      list(GET TERCET_LEVELS 0 base)
      set(alias "#define tc_${name}_${TERCET_BYTE_LEVEL} tc_${name}_${base}\n")
    endif()
    foreach(level IN LISTS levels)
      tercet_simd_library(${target} ${level})
      target_sources(${target}-${level} PRIVATE ${stem}.simd.c)
    endforeach()

    set(flatten ${PROJECT_SOURCE_DIR}/cmake/FlattenKernel.cmake)
    add_custom_command(OUTPUT ${stem}.opencl
      COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/cl -DSOURCE=${source}
        -DOUTPUT=${stem}.opencl -P ${flatten}
      DEPENDS ${inputs} ${flatten} ${opencl_headers} VERBATIM)
    set(embedded ${stem}.opencl)

    set(fatbin ${stem}.empty)
    file(CONFIGURE OUTPUT ${fatbin} CONTENT "")
    if(TERCET_HAS_CUDA)
      set(fatbin ${stem}.fatbin)
      file(CONFIGURE OUTPUT ${stem}.cu CONTENT "#include \"cuda/target.h\"\n${entries}")
      add_custom_command(OUTPUT ${fatbin}
        COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --fatbin -std=c++17 -arch=${TERCET_CUDA_ARCHITECTURE}
          --fmad=false -Xfatbin=-compress-all --diag-suppress=177
          -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/cl ${stem}.cu -o ${fatbin}
        DEPENDS ${inputs} ${stem}.cu ${cuda_headers} VERBATIM)
      list(APPEND embedded ${fatbin})
    endif()

    string(CONCAT definition "#include \"device/kernel_define.h\"\n#include \"${folder}/${name}.h\"\n"
      "KERNEL_DEFINE(${name}, \"${stem}.opencl\", \"${fatbin}\")\n")
    file(CONFIGURE OUTPUT ${stem}.c CONTENT "${alias}${definition}")
    set_source_files_properties(${stem}.c PROPERTIES OBJECT_DEPENDS "${embedded}")
    tercet_object_library(${target} kernels)
    target_sources(${target}-kernels PRIVATE ${stem}.c)
  endforeach()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${TERCET_KERNEL_INCLUDES}>")
endfunction()
