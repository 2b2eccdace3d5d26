tercet_add_tests(dataset SOURCES dataset.c LIBRARIES tercet-io)
