target_sources(tercet-io PRIVATE legend.c pairs.c predict.c reader.c score.c set.c)
