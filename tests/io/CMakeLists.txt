tercet_add_tests(io
  SOURCES make.c built_in.c failures.c fit.c limits.c folders.c table.c
  LIBRARIES tercet-io jpeg z)
if(TARGET plugin-tiff)
  target_link_libraries(test-io PRIVATE tiff)
endif()
foreach(plugin bmp dicom nifti tiff)
  if(TARGET plugin-${plugin})
    target_sources(test-io PRIVATE ${plugin}.c)
    add_dependencies(test-io plugin-${plugin})
  endif()
endforeach()
