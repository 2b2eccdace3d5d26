tercet_add_tests(metrics SOURCES report.c split.c)
