target_sources(tercet PRIVATE breed.c counter.c course.c evolve.c finder.c jury.c regions.c scan.c
  storage.c)
