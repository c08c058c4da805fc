ocelli_library(TEST_LINK ocelli_testing_fleet TEST_RUN ocelli)

# The page is built in: each of its files becomes a string.
set(page_files "")
foreach(kind html css js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.${kind})
  file(READ page.${kind} text)
  string(APPEND page_files "constexpr char page_${kind}[] = R\"page(${text})page\";\n")
endforeach()
file(CONFIGURE OUTPUT page_files.inc CONTENT "@page_files@" @ONLY)
target_include_directories(${library} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
