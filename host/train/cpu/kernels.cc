#include "host/train/cpu/kernels.h"

#include <cstring>
#include <new>

namespace ocelli::train::cpu {

constexpr std::align_val_t kCacheLine{64};

Part::~Part() {
  for (void* memory : taken_) operator delete(memory, kCacheLine);
}

void* Part::take(size_t bytes) {
  return std::memset(taken_.emplace_back(operator new(bytes, kCacheLine)), 0, bytes);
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
