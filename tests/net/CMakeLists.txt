tercet_add_tests(net SOURCES describing.c quantizing.c scoring.c training.c)
