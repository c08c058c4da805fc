if(OCELLI_TESTS)
  ocelli_library()
endif()
