target_sources(tercet PRIVATE augmentation.c backprop.c forward.c layer_text.c net.c packing.c plan.c
  profile.c runner.c sgd.c sgd_block.c sgd_layers.c trainer.c)
