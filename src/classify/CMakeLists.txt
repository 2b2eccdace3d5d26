target_sources(tercet PRIVATE batches.c checkpoint.c classifier.c design.c epochs.c federation.c images.c
  occlusion.c partition.c per_image.c predictor.c recipes.c storage.c train.c)
