find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(tomlplusplus REQUIRED GLOBAL)
ocelli_library(
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
set_source_files_properties(toml_table.cc PROPERTIES COMPILE_OPTIONS -O0)

# The build tree has the layout of an installed one; see resources.h.
set_source_files_properties(resources.cc PROPERTIES
  COMPILE_DEFINITIONS "OCELLI_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/ocelli)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${PROJECT_BINARY_DIR}/share/ocelli/models SYMBOLIC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/models DESTINATION share/ocelli OPTIONAL)
