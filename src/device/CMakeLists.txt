target_sources(tercet PRIVATE buffer.c device.c grid.c registry.c self_test.c sequence.c)
