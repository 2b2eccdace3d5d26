add_library(tercet-ranks STATIC ranks.c)
target_link_libraries(tercet-ranks PUBLIC tercet-io tercet-command)
