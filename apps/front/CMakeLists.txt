add_library(tercet-front STATIC evaluate.c inputs.c job.c predict.c settings.c train.c)
target_link_libraries(tercet-front PUBLIC tercet-io tercet-command)
