target_sources(tercet PRIVATE band.c breed.c counter.c course.c crew.c evolve.c finder.c jury.c
  levels.c population.c predict.c regions.c scan.c storage.c)
