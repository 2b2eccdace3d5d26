pkg_check_modules(Pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
target_sources(tercet-io PRIVATE dataset.c endings.c evaluate.c groups.c labels.c predict.c reading.c
  quantize.c training_set.c)
target_link_libraries(tercet-io PRIVATE PkgConfig::Jansson PkgConfig::Pcre2 OpenMP::OpenMP_C)
target_sources(tercet-io PRIVATE patches.c slices.c)
