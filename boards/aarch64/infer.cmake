# Cross-compiles the engine for a 64-bit Raspberry Pi, as build/boards/aarch64/infer, for the tests.

find_program(AARCH64_GCC aarch64-linux-gnu-g++)
if(NOT OCELLI_TESTS OR NOT AARCH64_GCC)
  add_custom_target(aarch64_infer)
  return()
endif()

set(flags -std=c++17 -O2 -Wall -Wextra -Wshadow -Werror -ffp-contract=off -I${PROJECT_SOURCE_DIR})
ocelli_sources(sources ${PROJECT_SOURCE_DIR}/core/base/*.cc ${PROJECT_SOURCE_DIR}/core/nn/*.cc)
set(objects)
foreach(source IN LISTS sources ITEMS ${CMAKE_CURRENT_LIST_DIR}/infer_main.cc)
  set(tidy)
  if(source MATCHES "/(neon|infer_main)\\.cc$")
    set(tidy TIDY --target=aarch64-linux-gnu ${flags})
  endif()
  ocelli_cross_compile(aarch64 ${source} ${AARCH64_GCC} ${flags} ${tidy})
endforeach()

add_custom_command(OUTPUT aarch64/infer
  COMMAND ${AARCH64_GCC} -static ${objects} -o aarch64/infer
  DEPENDS ${objects}
  COMMENT "Linking infer for aarch64"
  VERBATIM)
add_custom_target(aarch64_infer ALL DEPENDS aarch64/infer)
