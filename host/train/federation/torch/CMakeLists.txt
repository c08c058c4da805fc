if(OCELLI_TRAIN)
  ocelli_library()
endif()
