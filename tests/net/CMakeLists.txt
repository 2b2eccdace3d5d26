tercet_add_tests(net SOURCES describing.c scoring.c training.c)
