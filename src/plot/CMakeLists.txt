target_sources(tercet-io PRIVATE chart.c curves.c heat.c lattice.c overlay.c scan.c svg.c)
