# tercet-conformance uses this too, so it is built even without the apps.
add_subdirectory(common)

if(TERCET_APPS)
  add_subdirectory(tercet)
endif()
