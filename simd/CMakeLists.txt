include(SimdLevels)
list(JOIN TERCET_LEVELS " " built_levels)
target_sources(tercet PRIVATE backend.c levels.c sharing.c)
set_source_files_properties(levels.c TARGET_DIRECTORY tercet
  PROPERTIES COMPILE_DEFINITIONS BUILT_LEVELS="${built_levels}")
