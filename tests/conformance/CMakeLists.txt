tercet_add_tests(conformance SOURCES cases.c planted.c LIBRARIES tercet-cases)
