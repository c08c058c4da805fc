# Someone else's project, in C, that takes the core from an installation or else from OCELLI_SOURCE.
cmake_minimum_required(VERSION 3.24)
project(caller C)

if(OCELLI_SOURCE)
  include(FetchContent)
  FetchContent_Declare(ocelli SOURCE_DIR ${OCELLI_SOURCE})
  FetchContent_MakeAvailable(ocelli)
else()
  find_package(ocelli 0.1 REQUIRED)
endif()

add_executable(caller caller.c)
target_link_libraries(caller PRIVATE ocelli::core)
