#include "host/train/cpu/kernels.h"

#include <cstring>

namespace ocelli::train::cpu {

void* Part::take(size_t bytes) {
  return std::memset(taken_.emplace_back(allocate<std::byte>(bytes)).get(), 0, bytes);
}

std::vector<const Kernels*> supported_kernels() {
  std::vector<const Kernels*> kernels;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512bf16")) kernels.push_back(&kAvx512Kernels);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    kernels.push_back(&kAvx2Kernels);
  }
#endif
  kernels.push_back(&kPortableKernels);
  return kernels;
}

}  // namespace ocelli::train::cpu
