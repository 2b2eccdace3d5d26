add_library(tercet-front STATIC average.c evaluate.c exchange.c inputs.c job.c predict.c
  quantize.c rows.c settings.c train.c)
target_link_libraries(tercet-front PUBLIC tercet-ranks)
