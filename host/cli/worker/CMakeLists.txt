if(OCELLI_TRAIN)
  add_executable(ocelli-train worker_main.cc)
  ocelli_layers_below(below)
  target_link_libraries(ocelli-train PRIVATE ${below})
  ocelli_install_worker(ocelli-train)
  add_test(NAME worker_makefile COMMAND scripts/check_worker.sh ${PROJECT_BINARY_DIR} ${OCELLI_TORCH}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
