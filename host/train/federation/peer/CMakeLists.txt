if(OCELLI_TRAIN)
  find_package(cppzmq REQUIRED)
  ocelli_library(PRIVATE cppzmq TEST_LINK ocelli_testing_fleet)
endif()
