ocelli_library(TEST_LINK ocelli_media)
set_source_files_properties(tile_runner.cc PROPERTIES COMPILE_OPTIONS -O3)
