add_executable(tercet-som apply.c job.c main.c settings.c show.c train.c)
target_link_libraries(tercet-som PRIVATE tercet-ranks)
