add_executable(tercet-tool main.c cells.c detectors.c devices.c draw.c inspect.c metadata.c)
set_target_properties(tercet-tool PROPERTIES OUTPUT_NAME tercet)
target_link_libraries(tercet-tool PRIVATE tercet-command tercet-io)

# Cases are checked against the reference before they are timed.
target_sources(tercet-tool PRIVATE bench.c bench_detect.c bench_matrix.c bench_net.c bench_planes.c bench_segment.c bench_sgd.c bench_som.c)
target_link_libraries(tercet-tool PRIVATE tercet-harness)
