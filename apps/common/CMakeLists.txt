pkg_check_modules(Popt REQUIRED IMPORTED_TARGET popt)
pkg_check_modules(Jansson REQUIRED IMPORTED_TARGET jansson)

add_library(tercet-command STATIC checkpoint.c command.c completion.c manual.c options.c output.c progress.c report.c
  tables.c)
target_include_directories(tercet-command PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(tercet-command PUBLIC tercet PkgConfig::Popt PkgConfig::Jansson m)
