if(CONFIG_OCELLI)
  include(${CMAKE_CURRENT_LIST_DIR}/ocelli.cmake)
  zephyr_include_directories(src)
  zephyr_library_named(ocelli)
  zephyr_library_sources(${OCELLI_SOURCES} ${OCELLI_NODE_SOURCES})
  # Zephyr's own flags come after a library's, but before those of a source.
  set_source_files_properties(${OCELLI_SOURCES} ${OCELLI_NODE_SOURCES} PROPERTIES
    COMPILE_OPTIONS "${OCELLI_FLAGS}")
endif()
