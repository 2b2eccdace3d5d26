target_sources(tercet PRIVATE cluster.c names.c)
