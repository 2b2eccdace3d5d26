add_executable(tercet-tool main.c devices.c)
set_target_properties(tercet-tool PROPERTIES OUTPUT_NAME tercet)
target_link_libraries(tercet-tool PRIVATE tercet-command)
