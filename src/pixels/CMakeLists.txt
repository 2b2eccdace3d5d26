target_sources(tercet PRIVATE average.c pixels.c)
