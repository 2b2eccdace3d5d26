tercet_add_tests(conformance SOURCES cases.c planted.c users.c LIBRARIES tercet-cases tercet-runner)
