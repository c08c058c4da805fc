# The files here are `ocelli federate` and the arithmetic and format of updates. peer/ is all that
# sees ZeroMQ, and only the worker links it.
if(OCELLI_TRAIN)
  ocelli_library(TEST_LINK ocelli_train_federation_peer ocelli_testing_fleet
    TEST_RUN ocelli ocelli-train)
else()
  ocelli_library()
endif()
set_source_files_properties(average.cc delta.cc PROPERTIES COMPILE_OPTIONS -O3)
