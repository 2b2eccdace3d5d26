target_sources(tercet PRIVATE classes.c report.c split.c)
