target_sources(tercet PRIVATE layout.c read.c write.c)
