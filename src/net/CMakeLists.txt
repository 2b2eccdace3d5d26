target_sources(tercet PRIVATE layer_text.c net.c)
