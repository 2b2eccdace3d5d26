target_sources(tercet-io PRIVATE chart.c curves.c heat.c overlay.c)
