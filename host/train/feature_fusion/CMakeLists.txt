add_executable(ocelli-features alignment.cc features_main.cc fusion_head.cc)
target_link_libraries(ocelli-features PRIVATE ocelli_torch ocelli_train)
target_compile_options(ocelli-features PRIVATE -O0)  # as for ocelli_torch
ocelli_install_worker(ocelli-features)
if(TARGET cli_test)
  add_dependencies(cli_test ocelli-features)
endif()
