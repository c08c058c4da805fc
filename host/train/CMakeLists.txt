# job/ is what both programs share, worker/ is all that sees Torch, and the files here are the rest
# of `ocelli train`.
find_package(JPEG REQUIRED)
find_package(Threads REQUIRED)
ocelli_sources(sources job/*.cc)
add_library(ocelli_train_job STATIC ${sources})
target_link_libraries(ocelli_train_job PUBLIC ocelli_core ocelli_io JPEG::JPEG Threads::Threads)
target_compile_options(ocelli_train_job PUBLIC -Wno-missing-field-initializers)

ocelli_sources(sources *.cc)
list(FILTER sources INCLUDE REGEX "/train/[^/]*$")
add_library(ocelli_train STATIC ${sources})
target_link_libraries(ocelli_train PUBLIC ocelli_train_job ocelli_compiler ocelli_eval ocelli_media)

if(NOT OCELLI_TRAIN)
  return()
endif()

# Torch's own CMake package wants the CUDA toolkit even to link; the trainer needs only libraries.
set(OCELLI_TORCH "" CACHE PATH "The folder of pip's `torch` package or of libtorch, if not the system's")
find_path(torch_include ATen/ATen.h HINTS ${OCELLI_TORCH}/include NO_CACHE REQUIRED)
find_library(torch_cpu torch_cpu HINTS ${OCELLI_TORCH}/lib NO_CACHE REQUIRED)
cmake_path(GET torch_cpu PARENT_PATH torch_lib)
find_library(torch_c10 c10 PATHS ${torch_lib} NO_DEFAULT_PATH NO_CACHE REQUIRED)
find_library(torch_all torch PATHS ${torch_lib} NO_DEFAULT_PATH NO_CACHE REQUIRED)

ocelli_sources(sources cpu/*.cc)
add_library(ocelli_train_cpu STATIC ${sources})
target_compile_options(ocelli_train_cpu PRIVATE -fopenmp -ffp-contract=fast)
target_link_libraries(ocelli_train_cpu PUBLIC ocelli_train_job PRIVATE -fopenmp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(cpu/avx2.cc PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
  set_source_files_properties(cpu/avx512.cc PROPERTIES COMPILE_OPTIONS "-mavx512bf16;-mfma")
endif()

ocelli_sources(sources worker/*.cc)
add_library(ocelli_torch STATIC ${sources})
target_include_directories(ocelli_torch SYSTEM PUBLIC ${torch_include})
# No symbol of libtorch.so is used, but it is what loads the CUDA kernels.
target_link_libraries(ocelli_torch PUBLIC ocelli_train_cpu ocelli_eval ${torch_cpu} ${torch_c10}
  -Wl,--push-state,--no-as-needed ${torch_all} -Wl,--pop-state)
# The time is spent inside Torch, and its headers take twice as long to compile when optimised.
target_compile_options(ocelli_torch PRIVATE -O0)

add_executable(ocelli-train worker/worker_main.cc)
target_link_libraries(ocelli-train PRIVATE ocelli_torch)
ocelli_install_worker(ocelli-train)

add_subdirectory(feature_fusion)

ocelli_tests(train ${CMAKE_CURRENT_SOURCE_DIR} ocelli_train ocelli_torch)
if(TARGET train_test)
  target_compile_options(train_test PRIVATE -O0)
  add_dependencies(train_test ocelli ocelli-train)
endif()
