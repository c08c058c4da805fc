# The `clang_tidy` target runs clang-tidy on every source of every target. A file is checked again only
# when its object file has been rebuilt; `ninja tidy/host/base/file.cc` checks one.

# Makes the file `stamp` once `source` passes. The remaining arguments go to clang-tidy.
function(ocelli_tidy_step stamp source object)
  cmake_path(GET stamp PARENT_PATH parent)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${parent})
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/${stamp}
    COMMAND clang-tidy-16 --quiet ${source} ${ARGN}
    COMMAND ${CMAKE_COMMAND} -E touch ${PROJECT_BINARY_DIR}/${stamp}
    DEPENDS ${object} ${PROJECT_SOURCE_DIR}/.clang-tidy
    COMMENT "clang-${stamp}"
    VERBATIM)
  set_property(DIRECTORY APPEND PROPERTY tidy_stamps ${PROJECT_BINARY_DIR}/${stamp})
endfunction()

# Makes `target` run the steps that the current folder has made.
function(ocelli_tidy_target target)
  get_property(stamps DIRECTORY PROPERTY tidy_stamps)
  add_custom_target(${target} DEPENDS ${stamps})
endfunction()

function(ocelli_tidy_folder folder)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "UTILITY|INTERFACE")
      continue()
    endif()
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cc?$")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder} NORMALIZE)
      cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} generated)
      file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
      get_property(stamps DIRECTORY PROPERTY tidy_stamps)
      if(generated OR "${PROJECT_BINARY_DIR}/tidy/${name}" IN_LIST stamps)
        continue()
      endif()
      cmake_path(GET name FILENAME file)
      ocelli_tidy_step(tidy/${name} ${source}
        "$<FILTER:$<TARGET_OBJECTS:${target}>,INCLUDE,/${file}.o$>"
        -p ${PROJECT_BINARY_DIR} --extra-arg=-Wno-everything)
    endforeach()
  endforeach()
  get_property(children DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    ocelli_tidy_folder(${child})
  endforeach()
endfunction()
