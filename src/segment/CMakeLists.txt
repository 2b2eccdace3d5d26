target_sources(tercet PRIVATE bank.c depot.c engine.c fit.c presets.c pyramid.c rand_index.c run.c
  scores.c segmenter.c spots.c storage.c train.c)
