add_executable(tercet-skin main.c)
target_link_libraries(tercet-skin PRIVATE tercet-front)
