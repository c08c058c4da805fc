ocelli_library(TEST_LINK ocelli_testing_fleet TEST_RUN firmware)
set_source_files_properties(outcome_text.cc scenario.cc PROPERTIES COMPILE_OPTIONS -O0)
