target_sources(tercet PRIVATE buffer.c device.c grid.c keepsakes.c registry.c self_test.c sequence.c)
