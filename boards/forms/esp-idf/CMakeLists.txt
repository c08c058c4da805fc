include(${CMAKE_CURRENT_LIST_DIR}/ocelli.cmake)
idf_component_register(SRCS ${OCELLI_SOURCES} ${OCELLI_NODE_SOURCES} INCLUDE_DIRS src)
target_compile_options(${COMPONENT_LIB} PRIVATE ${OCELLI_FLAGS})
