ocelli_library(export ocelli_detect ocelli_emulator minizip)
set_source_files_properties(export.cc PROPERTIES
  COMPILE_DEFINITIONS "OCELLI_VERSION=\"${PROJECT_VERSION}\"")

# What an export is made of travels as share/ocelli/sources.
set(sources ${PROJECT_BINARY_DIR}/share/ocelli/sources)
file(MAKE_DIRECTORY ${sources})
foreach(part core boards LICENSE)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${part} ${sources}/${part} SYMBOLIC)
endforeach()
install(DIRECTORY ../../core ../../boards DESTINATION share/ocelli/sources
  REGEX "_(test|fuzz|main)\\.|/(aarch64|plugin)$" EXCLUDE)
install(FILES ../../LICENSE DESTINATION share/ocelli/sources)
