add_executable(tercet-xray main.c)
target_link_libraries(tercet-xray PRIVATE tercet-front)
