target_sources(tercet PRIVATE buffer.c device.c grid.c interop.c keepsakes.c launch.c registry.c
  self_test.c sequence.c)
