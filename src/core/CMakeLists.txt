target_sources(tercet PRIVATE clock.c fault.c file.c file_draft.c finite.c hash.c library.c memory.c message.c names.c random.c status.c threads.c)
set_source_files_properties(status.c TARGET_DIRECTORY tercet
  PROPERTIES COMPILE_DEFINITIONS TERCET_VERSION="${PROJECT_VERSION}")
