target_sources(tercet PRIVATE batch_norm.c convolution.c convolution_gradient.c learning.c
  line_buffer.c maps.c matrix.c pointwise.c pooling.c store.c)
target_sources(tercet PRIVATE kmeans.c nearest.c nearest_searcher.c)
