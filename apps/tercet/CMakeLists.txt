add_executable(tercet-tool main.c devices.c inspect.c)
set_target_properties(tercet-tool PROPERTIES OUTPUT_NAME tercet)
target_link_libraries(tercet-tool PRIVATE tercet-command tercet-io)
