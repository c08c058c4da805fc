add_executable(ocelli-federate federate_main.cc)
target_link_libraries(ocelli-federate PRIVATE ocelli_torch ocelli_federation_peer)
target_compile_options(ocelli-federate PRIVATE -O0)  # as for ocelli_torch
ocelli_install_worker(ocelli-federate)
