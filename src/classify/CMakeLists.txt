target_sources(tercet PRIVATE classifier.c design.c images.c occlusion.c partition.c predictor.c
  recipes.c storage.c train.c)
