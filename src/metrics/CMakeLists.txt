target_sources(tercet PRIVATE report.c split.c)
