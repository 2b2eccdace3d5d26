# Formats whose libraries are optional or slow to start. Each is opened when a file first needs it.
include(CheckLanguage)

# A plugin takes private copies of the few parts of the static libraries that it calls.
function(tercet_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;INCLUDES;LIBRARIES")
  add_library(plugin-${name} MODULE ${arg_SOURCES})
  set_target_properties(plugin-${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tercet
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden CXX_STANDARD 14)
  target_include_directories(plugin-${name} SYSTEM PRIVATE ${arg_INCLUDES})
  target_link_libraries(plugin-${name} PRIVATE tercet-io ${arg_LIBRARIES})
  target_link_options(plugin-${name} PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
  install(TARGETS plugin-${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/tercet)
endfunction()

option(TERCET_DICOM "Read DICOM, if GDCM and a C++ compiler are found" ON)
option(TERCET_NIFTI "Read and write NIfTI, if nifti_clib is found" ON)

pkg_check_modules(Tiff IMPORTED_TARGET libtiff-4>=4.5)
if(Tiff_FOUND)
  tercet_add_plugin(tiff SOURCES tiff_file.c tiff_read.c tiff_write.c LIBRARIES PkgConfig::Tiff)
else()
  message(STATUS "No TIFF: install libtiff-dev, version 4.5 or later")
endif()

pkg_check_modules(Stb IMPORTED_TARGET stb)
if(Stb_FOUND)
  tercet_add_plugin(bmp SOURCES bmp.c LIBRARIES PkgConfig::Stb)
else()
  message(STATUS "No BMP: install libstb-dev")
endif()

find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti)
find_library(NIFTI_LIBRARY nifti2)
if(TERCET_NIFTI AND NIFTI_INCLUDE_DIR AND NIFTI_LIBRARY)
  tercet_add_plugin(nifti SOURCES nifti.c nifti_header.c
    INCLUDES ${NIFTI_INCLUDE_DIR} LIBRARIES ${NIFTI_LIBRARY})
elseif(TERCET_NIFTI)
  message(STATUS "No NIfTI: install libnifti2-dev")
endif()

# Choose among several with -DMPI_EXECUTABLE_SUFFIX=.mpich or -DMPI_C_COMPILER=...
option(TERCET_MPI "Train across a cluster, if MPI is found" ON)
if(TERCET_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(TERCET_MPI AND MPI_C_FOUND)
  tercet_add_plugin(mpi SOURCES mpi.c LIBRARIES MPI::MPI_C)
elseif(TERCET_MPI)
  message(STATUS "No MPI: install libopenmpi-dev")
endif()

# GDCM's own CMake package refers to tools and bindings that distributions ship apart.
find_path(GDCM_INCLUDE_DIR gdcmReader.h PATH_SUFFIXES gdcm-3.2 gdcm-3.0 gdcm)
find_library(GDCM_IMAGE_LIBRARY gdcmMSFF)
find_library(GDCM_DATA_LIBRARY gdcmDSED)
find_library(GDCM_COMMON_LIBRARY gdcmCommon)
if(TERCET_DICOM AND GDCM_INCLUDE_DIR AND GDCM_IMAGE_LIBRARY)
  check_language(CXX)
endif()
if(TERCET_DICOM AND GDCM_INCLUDE_DIR AND GDCM_IMAGE_LIBRARY AND CMAKE_CXX_COMPILER)
  enable_language(CXX)
  tercet_add_plugin(dicom SOURCES dicom.c dicom_elements.c dicom_frame.c dicom_header.c gdcm.cpp
    INCLUDES ${GDCM_INCLUDE_DIR}
    LIBRARIES ${GDCM_IMAGE_LIBRARY} ${GDCM_DATA_LIBRARY} ${GDCM_COMMON_LIBRARY})
elseif(TERCET_DICOM)
  message(STATUS "No DICOM: install libgdcm-dev and g++")
endif()
