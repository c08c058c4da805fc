# The files here are `ocelli federate` and the arithmetic and format of updates. peer/ is all that
# sees ZeroMQ, and only the Torch program in worker/ links it.
if(OCELLI_FUZZ)
  add_library(ocelli_federation STATIC average.cc delta.cc message.cc)
  target_link_libraries(ocelli_federation PUBLIC ocelli_core ocelli_io)
  return()
endif()

ocelli_sources(sources *.cc)
list(FILTER sources EXCLUDE REGEX "/peer/[^/]*$")
add_library(ocelli_federation STATIC ${sources})
target_link_libraries(ocelli_federation PUBLIC ocelli_train ocelli_link)
set_source_files_properties(average.cc delta.cc PROPERTIES COMPILE_OPTIONS -O3)

if(NOT OCELLI_TRAIN)
  return()
endif()

find_package(cppzmq REQUIRED)
ocelli_sources(sources peer/*.cc)
add_library(ocelli_federation_peer STATIC ${sources})
target_link_libraries(ocelli_federation_peer PUBLIC ocelli_federation PRIVATE cppzmq)

add_subdirectory(worker)

ocelli_tests(federation ${CMAKE_CURRENT_SOURCE_DIR} ocelli_federation_peer ocelli_fleet)
if(TARGET federation_test)
  target_compile_options(federation_test PRIVATE -O0)
  add_dependencies(federation_test ocelli ocelli-federate)
endif()
