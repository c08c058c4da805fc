if(OCELLI_TESTS)
  ocelli_library(PUBLIC GTest::gmock)
  set_source_files_properties(testing.cc PROPERTIES COMPILE_DEFINITIONS
    "OCELLI_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";OCELLI_PROGRAM=\"${PROJECT_BINARY_DIR}/ocelli\"")
endif()
