add_executable(tercet-segment evaluate.c job.c main.c predict.c train.c)
target_link_libraries(tercet-segment PRIVATE tercet-ranks)
