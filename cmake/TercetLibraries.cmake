# The libraries that users link, made from the internal archives that the programs and tests link.
#
# A shared one exports the names in include/tercet/ alone, and so takes private copies of the
# internals that it needs from another. A static one has every other name moved out of users' way.

# The linker's flags for the other projects' libraries that an internal archive needs.
function(tercet_foreign_flags internal result)
  set(flags "")
  set(openmp ${OpenMP_C_FLAGS})
  if(gomp IN_LIST OpenMP_C_LIB_NAMES) # to a user's Clang, -fopenmp would mean another runtime
    set(openmp -lgomp -pthread)
  endif()
  get_target_property(libraries ${internal} LINK_LIBRARIES)
  foreach(library IN LISTS libraries)
    if(library MATCHES "^PkgConfig::(.*)")
      list(APPEND flags ${${CMAKE_MATCH_1}_LDFLAGS})
    elseif(library STREQUAL "OpenMP::OpenMP_C")
      list(APPEND flags ${openmp})
    elseif(library MATCHES "^(.*/lib)?([a-z0-9]+)([.].*)?$" AND NOT TARGET ${library})
      list(APPEND flags -l${CMAKE_MATCH_2})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES flags)
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# libNAME.so, from all of the archive `internal`. Further arguments are the shared ones it rests on.
function(tercet_add_shared name internal)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  add_library(${name}-shared SHARED ${exports})
  # Until 1.0, a minor version may change the interface.
  set_target_properties(${name}-shared PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN)
  target_include_directories(${name}-shared INTERFACE ${public_headers})
  # In this order, public names are found in the shared libraries before any archive offers them.
  target_link_libraries(${name}-shared
    PRIVATE -Wl,--whole-archive ${internal} -Wl,--no-whole-archive PUBLIC ${ARGN})
  target_link_options(${name}-shared PRIVATE
    LINKER:--version-script=${exports} LINKER:--gc-sections LINKER:--as-needed
    $<$<BOOL:${ARGN}>:LINKER:--exclude-libs=$<TARGET_FILE_NAME:tercet>>)
  if(NOT TERCET_SANITIZE) # whose runtime may be left to the program
    target_link_options(${name}-shared PRIVATE LINKER:--no-undefined)
  endif()
endfunction()

# libNAME.a, from the archive NAME. Further arguments are the static ones that it rests on.
function(tercet_add_static name)
  set(archive ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/lib${name}.a)
  set(seal ${PROJECT_SOURCE_DIR}/cmake/SealArchive.cmake)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${name}-internal)
  add_custom_command(OUTPUT ${archive}
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY}
      -DHEADERS=${PROJECT_SOURCE_DIR}/include/tercet -DBASE=$<TARGET_FILE:tercet>
      -DINPUT=$<TARGET_FILE:${name}> -DOUTPUT=${archive} -P ${seal}
    DEPENDS ${name} tercet ${seal} VERBATIM)
  add_custom_target(${name}-archive ALL DEPENDS ${archive})

  tercet_foreign_flags(${name} flags)
  add_library(${name}-static INTERFACE)
  add_dependencies(${name}-static ${name}-archive)
  target_include_directories(${name}-static INTERFACE ${public_headers})
  target_link_libraries(${name}-static INTERFACE $<BUILD_INTERFACE:${archive}>
    $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/lib${name}.a> ${ARGN} ${flags})
endfunction()

# Gives a target the same name in a project that includes Tercet as in one that finds it installed.
function(tercet_publish target public_name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${public_name})
  add_library(Tercet::${public_name} ALIAS ${target})
endfunction()

set(public_headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

tercet_add_shared(tercet tercet)
tercet_add_static(tercet)
tercet_publish(tercet-shared tercet)
tercet_publish(tercet-static tercet-static)

if(TARGET tercet-io)
  tercet_add_shared(tercet-io tercet-io tercet-shared)
  tercet_add_static(tercet-io tercet-static)
  tercet_publish(tercet-io-shared io)
  tercet_publish(tercet-io-static io-static)
  get_directory_property(plugins DIRECTORY src/plugins BUILDSYSTEM_TARGETS)
  if(plugins)
    add_dependencies(tercet-io-shared ${plugins})
    add_dependencies(tercet-io-archive ${plugins})
  endif()
endif()

if(TARGET tercet-runner)
  tercet_add_shared(tercet-check tercet-runner tercet-shared)
  tercet_publish(tercet-check-shared check)
endif()
