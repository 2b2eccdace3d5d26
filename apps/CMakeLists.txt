# tercet-conformance uses this too, so it is built even without the apps.
add_subdirectory(common)

if(TERCET_APPS)
  add_subdirectory(detect)
  add_subdirectory(front)
  add_subdirectory(segment)
  add_subdirectory(ranks)
  add_subdirectory(skin)
  add_subdirectory(som)
  add_subdirectory(tercet)
  add_subdirectory(xray)
endif()
