ocelli_library(TEST_LINK ocelli_testing_fleet TEST_RUN ocelli)
set_source_files_properties(settings.cc PROPERTIES COMPILE_OPTIONS -O0)
