# libtercet-io: users' pictures, folders and tables.
pkg_check_modules(Codecs REQUIRED IMPORTED_TARGET libpng libjpeg libexif zlib)
find_library(CSV_LIBRARY csv REQUIRED)

add_library(tercet-io STATIC
  files.c fit.c format.c picture.c plugin.c samples.c source.c stack.c window.c writer.c
  exif.c flat.c grid.c jpeg.c npy.c png.c pnm.c
  cells.c number.c table.c table_layout.c table_numbers.c text.c
  columns.c draft.c fcs.c fields.c sheet.c sheet_text.c)
target_link_libraries(tercet-io
  PUBLIC tercet
  PRIVATE PkgConfig::Codecs ${CSV_LIBRARY} PkgConfig::Jansson OpenMP::OpenMP_C m ${CMAKE_DL_LIBS})

set(plugin_folder ${CMAKE_INSTALL_FULL_LIBDIR}/tercet)
file(RELATIVE_PATH plugins_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${plugin_folder})
if(NOT PROJECT_IS_TOP_LEVEL) # and so not installed
  set(plugin_folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tercet)
endif()
set_source_files_properties(plugin.c PROPERTIES COMPILE_DEFINITIONS
  "PLUGINS_INSTALLED=\"${plugin_folder}\";PLUGINS_FROM_PROGRAMS=\"${plugins_from_programs}\"")
target_sources(tercet-io PRIVATE launcher.c)
