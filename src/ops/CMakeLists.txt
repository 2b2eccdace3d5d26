file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(tercet PRIVATE ${sources})
