# What `ocelli train` and its worker share.
find_package(JPEG REQUIRED)
find_package(Threads REQUIRED)
ocelli_library(PUBLIC JPEG::JPEG Threads::Threads)
target_compile_options(${library} PUBLIC -Wno-missing-field-initializers)
