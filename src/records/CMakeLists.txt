target_sources(tercet-io PRIVATE classes.c esom.c pictures.c records.c selection.c)
