// Uninitialised memory that starts on a cache line, as the kernels' vectors need.
#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace ocelli::train::cpu {

constexpr std::align_val_t kCacheLine{64};

struct FreeAligned {
  void operator()(void* memory) const { operator delete(memory, kCacheLine); }
};

template <typename T>
using Buffer = std::unique_ptr<T[], FreeAligned>;

template <typename T>
Buffer<T> allocate(size_t count) {
  return Buffer<T>(static_cast<T*>(operator new(count * sizeof(T), kCacheLine)));
}

}  // namespace ocelli::train::cpu
