tercet_add_tests(core SOURCES file.c random.c)
