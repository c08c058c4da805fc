find_package(nlohmann_json REQUIRED GLOBAL)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)

# The page is built in: each of its files becomes a string.
set(page_files "")
foreach(kind html css js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS watch/page.${kind})
  file(READ watch/page.${kind} text)
  string(APPEND page_files "constexpr char page_${kind}[] = R\"page(${text})page\";\n")
endforeach()
file(CONFIGURE OUTPUT page_files.inc CONTENT "@page_files@" @ONLY)

ocelli_sources(sources hub/*.cc links/*.cc watch/*.cc)
add_library(ocelli_fleet STATIC ${sources})
target_include_directories(ocelli_fleet PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ocelli_fleet PUBLIC ocelli_link ocelli_media ocelli_data
  PRIVATE nlohmann_json::nlohmann_json)
if(OCELLI_FUZZ)
  # The hub's fuzzer needs one file of the libraries below, which would bring the firmware along.
  target_sources(ocelli_fleet PRIVATE ../fusion/coverage_table.cc)
  return()
endif()

ocelli_sources(sources node/*.cc)
target_sources(ocelli_fleet PRIVATE ${sources})
target_link_libraries(ocelli_fleet PUBLIC ocelli_detect ocelli_fusion ocelli_simulator
  PRIVATE tomlplusplus::tomlplusplus)
set_source_files_properties(node/settings.cc PROPERTIES COMPILE_OPTIONS -O0)

pkg_check_modules(http REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(mqtt REQUIRED IMPORTED_TARGET libmosquitto)
ocelli_module(http ocelli_fleet modules/http.cc PkgConfig::http)
ocelli_module(mqtt ocelli_fleet modules/mqtt.cc PkgConfig::mqtt)

ocelli_tests(fleet ${CMAKE_CURRENT_SOURCE_DIR} ocelli_fleet)
if(TARGET fleet_test)
  target_compile_options(fleet_test PRIVATE -O0)
  add_dependencies(fleet_test ocelli)
endif()
