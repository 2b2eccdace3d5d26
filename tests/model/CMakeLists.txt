tercet_add_tests(model SOURCES model.c LIBRARIES PkgConfig::Jansson)
