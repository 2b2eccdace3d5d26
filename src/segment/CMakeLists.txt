target_sources(tercet PRIVATE adapt.c bank.c depot.c engine.c fit.c image.c presets.c pyramid.c
  rand_index.c run.c scores.c segmenter.c spots.c storage.c train.c)
