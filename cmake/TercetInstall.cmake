# What `cmake --install` lays down, and CPack's packages of it. The parts find each other by
# relative paths, so the tree can be moved.

include(CMakePackageConfigHelpers)
set(staging ${PROJECT_BINARY_DIR}/install)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tercet)
set(toolkit_folder ${CMAKE_INSTALL_DATADIR}/tercet)

# ---- Libraries ----

# Installs libNAME, static too if there is one, with its file for pkg-config.
function(tercet_install_library name description)
  set(requires ${ARGN})
  install(TARGETS ${name}-shared EXPORT Tercet)
  if(TARGET ${name}-static)
    install(TARGETS ${name}-static EXPORT Tercet)
    install(FILES ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/lib${name}.a TYPE LIB)
    tercet_foreign_flags(${name} flags)
    list(JOIN flags " " private_flags)
  endif()
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/library.pc.in ${staging}/${name}.pc @ONLY)
  install(FILES ${staging}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(DIRECTORY include/tercet TYPE INCLUDE)
tercet_install_library(tercet "Devices, operations and models")
tercet_install_library(tercet-check "The conformance harness, for your own kernels" tercet)
if(TARGET tercet-io)
  tercet_install_library(tercet-io "Pictures, tables and plots" tercet)
endif()

install(EXPORT Tercet NAMESPACE Tercet:: FILE TercetTargets.cmake DESTINATION ${package_folder})
configure_package_config_file(cmake/TercetConfig.cmake.in ${staging}/TercetConfig.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS toolkit_folder)
write_basic_package_version_file(${staging}/TercetConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${staging}/TercetConfig.cmake ${staging}/TercetConfigVersion.cmake
  DESTINATION ${package_folder})

# ---- What tercet_add_kernels reads ----

install(DIRECTORY cl/dialect cl/opencl DESTINATION ${toolkit_folder}/cl FILES_MATCHING PATTERN *.h
  REGEX "(discovery|driver|process|programs)[.]h$" EXCLUDE)
install(DIRECTORY cuda simd DESTINATION ${toolkit_folder} FILES_MATCHING PATTERN *.h
  REGEX "(driver|recording|levels|sharing)[.]h$" EXCLUDE)
install(FILES src/device/kernel.h src/device/kernel_define.h DESTINATION ${toolkit_folder}/src/device)
install(FILES cmake/FlattenKernel.cmake cmake/SimdLevels.cmake cmake/TercetKernels.cmake
  DESTINATION ${toolkit_folder}/cmake)

# ---- Programs and their manuals ----

# The program writes the file itself: in a cross build, under the toolchain's emulator.
function(tercet_install_generated program kind file folder)
  set(output ${staging}/${kind}/${file})
  file(MAKE_DIRECTORY ${staging}/${kind})
  add_custom_command(OUTPUT ${output}
    COMMAND ${program} --generate ${kind} > ${output} DEPENDS ${program} VERBATIM)
  target_sources(manuals PRIVATE ${output})
  install(FILES ${output} DESTINATION ${folder})
endfunction()

set(programs tercet-conformance)
if(TERCET_APPS)
  list(APPEND programs tercet-tool tercet-detect tercet-segment tercet-skin tercet-som tercet-xray)
endif()
install(TARGETS ${programs})

if(CMAKE_CROSSCOMPILING_EMULATOR)
  list(GET CMAKE_CROSSCOMPILING_EMULATOR 0 emulator)
  find_program(TERCET_EMULATOR ${emulator})
endif()
if(CMAKE_CROSSCOMPILING AND NOT TERCET_EMULATOR)
  message(STATUS "No man pages or completion: a cross build needs its emulator to make them")
else()
  add_custom_target(manuals ALL)
  set(data ${CMAKE_INSTALL_DATADIR})
  foreach(program IN LISTS programs)
    string(REPLACE tercet-tool tercet name ${program})
    tercet_install_generated(${program} man ${name}.1 ${CMAKE_INSTALL_MANDIR}/man1)
    tercet_install_generated(${program} bash ${name} ${data}/bash-completion/completions)
    tercet_install_generated(${program} zsh _${name} ${data}/zsh/site-functions)
  endforeach()
endif()

install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tercet
  PATTERN build EXCLUDE)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tercet)

# ---- Packages ----

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME tercet)
set(CPACK_PACKAGE_FILE_NAME tercet-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Tercet maintainers")
set(CPACK_PACKAGE_DESCRIPTION "One set of kernels runs on any OpenCL device, on CUDA, and on x86
and ARM processors. This package has the programs, the libraries, their
plugins and headers. It is research software, not a medical device.")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/FinishDeb.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# Drivers are opened at run time, so dpkg-shlibdeps cannot see them; SIMDe is for users' kernels.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1, libsimde-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pocl-opencl-icd | opencl-icd, mpi-default-bin")
include(CPack)
