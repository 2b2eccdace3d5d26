add_executable(tercet-detect main.c predict.c scan.c train.c)
target_link_libraries(tercet-detect PRIVATE tercet-front)
