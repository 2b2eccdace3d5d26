tercet_add_tests(core SOURCES random.c)
