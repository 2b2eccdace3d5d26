target_sources(tercet PRIVATE backend.c levels.c sharing.c)
