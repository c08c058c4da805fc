ocelli_library(TEST_LINK ocelli_testing_fleet ocelli_fleet_node ocelli_eval TEST_RUN ocelli)

# The editor is built in, as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS editor.html editor.js)
file(READ editor.html html)
file(READ editor.js js)
file(CONFIGURE OUTPUT editor_files.inc @ONLY CONTENT
  "constexpr char kEditorHtml[] = R\"page(@html@)page\";\nconstexpr char kEditorJs[] = R\"page(@js@)page\";\n")
target_include_directories(${library} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(editor.cc place_files.cc report.cc PROPERTIES COMPILE_OPTIONS -O0)
