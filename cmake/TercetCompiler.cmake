# The language, warnings and sanitizers that every target of the project shares. They hold in this
# folder and below, so a project that includes Tercet gets none of them.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
include_directories(BEFORE ${PROJECT_SOURCE_DIR}/src)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
  endif()
else()
  # The including project's settings must not make Tercet slow or wrong, or hide its interface.
  add_compile_options($<$<CONFIG:>:-O3> -fno-fast-math)
  set(CMAKE_C_VISIBILITY_PRESET default)
  set(CMAKE_UNITY_BUILD OFF)
endif()

# Names in a static library cannot be changed in objects that wait for link-time optimisation.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
if(CMAKE_C_FLAGS MATCHES "-flto")
  add_compile_options(-fno-lto)
endif()

# Contraction is off so that only an explicit multiply-add fuses, whatever the processor.
add_compile_options(-ffp-contract=off)

if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wundef -Wvla
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes> $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
endif()

if(TERCET_WERROR)
  add_compile_options(-Werror)
endif()

if(TERCET_SANITIZE)
  add_compile_options(-fsanitize=${TERCET_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TERCET_SANITIZE})
endif()
