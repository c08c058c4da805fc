# Compiles `source` for another processor with the remaining arguments, a compiler and its flags,
# and appends the object to the list `objects`. With TIDY and clang's flags, clang-tidy checks it.
function(ocelli_cross_compile target source)
  cmake_parse_arguments(arg "" "" TIDY ${ARGN})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}/${name}.o)
  add_custom_command(OUTPUT ${object}
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${arg_UNPARSED_ARGUMENTS}
            -MD -MF ${object}.d -c ${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMENT "Building ${name} for ${target}"
    VERBATIM)
  set(objects ${objects} ${object} PARENT_SCOPE)
  if(arg_TIDY)
    ocelli_tidy_step(tidy/${target}/${name} ${source} ${object} -- ${arg_TIDY})
  endif()
endfunction()
