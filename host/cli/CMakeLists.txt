ocelli_sources(commands *.cc)
add_executable(ocelli ocelli_main.cc ${commands})
# Commands only parse and print, and CLI11 takes three times as long to compile when optimised.
target_compile_options(ocelli PRIVATE -O0)
set_source_files_properties(command.cc PROPERTIES
  COMPILE_DEFINITIONS "OCELLI_VERSION=\"${PROJECT_VERSION}\"")

ocelli_layers_below(below)
target_link_libraries(ocelli PRIVATE ${below})
install(TARGETS ocelli)

ocelli_tests(cli ${CMAKE_CURRENT_SOURCE_DIR} LINK ${below} ocelli_testing_fleet RUN programs)
