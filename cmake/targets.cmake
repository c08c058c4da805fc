# A folder is a library. Its *_test.cc files make one test program, and *_fuzz.cc are left to the
# fuzzing build.

# Sets `out` to the library sources among the files that match the patterns.
function(ocelli_sources out)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  list(FILTER files EXCLUDE REGEX "_(test|fuzz|main)\\.cc$")
  set(${out} ${files} PARENT_SCOPE)
endfunction()

# Makes `<name>_test` from the tests in and below `folder`, linked to the remaining arguments.
function(ocelli_tests name folder)
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS ${folder}/*_test.cc)
  if(NOT OCELLI_TESTS OR NOT tests)
    return()
  endif()
  add_executable(${name}_test ${tests})
  target_link_libraries(${name}_test PRIVATE ocelli_testing GTest::gtest_main ${ARGN})
  target_compile_options(${name}_test PRIVATE -O1)
  set_target_properties(${name}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

# Makes `ocelli_<name>` from the current folder, linked to the remaining arguments, and its tests.
function(ocelli_library name)
  ocelli_sources(sources *.cc)
  add_library(ocelli_${name} STATIC ${sources})
  target_link_libraries(ocelli_${name} PUBLIC ocelli_core ${ARGN})
  ocelli_tests(${name} ${CMAKE_CURRENT_SOURCE_DIR} ocelli_${name})
endfunction()

# Makes lib/ocelli/<name>.so from `source`, linked to the remaining arguments. The library `user`
# loads it when it is first needed; see host/model/resources.h.
function(ocelli_module name user source)
  add_library(ocelli_${name} MODULE ${source})
  target_include_directories(ocelli_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(ocelli_${name} PRIVATE ${ARGN})
  set_target_properties(ocelli_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ocelli)
  add_dependencies(${user} ocelli_${name})
  install(TARGETS ocelli_${name} DESTINATION lib/ocelli)
endfunction()

# Ships a program that links Torch: it is one of `programs`, and in the package ocelli-train.
function(ocelli_install_worker target)
  install(TARGETS ${target} COMPONENT train)
  set_property(GLOBAL APPEND PROPERTY ocelli_workers ${target})
endfunction()
