// Arrays that have a size of their own, for a microcontroller, and can move into larger memory that
// the caller lends, for a host.
#pragma once

#include <algorithm>
#include <cstdint>
#include <new>

#include "core/base/span.h"

namespace ocelli {

// Hands out pieces of lent memory, which is aligned to 4. Made without any, it only adds them up.
class Allotment {
 public:
  Allotment() = default;
  explicit Allotment(void* memory) : memory_(static_cast<uint8_t*>(memory)) {}

  template <typename T>
  T* take(size_t count) {
    static_assert(alignof(T) <= 4 && std::is_trivially_destructible_v<T>);
    uint8_t* const first = memory_ ? memory_ + used_ : nullptr;
    used_ += (count * sizeof(T) + 3) / 4 * 4;
    for (size_t i = 0; first && i < count; ++i) new (first + i * sizeof(T)) T;
    return reinterpret_cast<T*>(first);
  }
  size_t used() const { return used_; }

 private:
  uint8_t* memory_ = nullptr;
  size_t used_ = 0;
};

template <typename T, size_t N>
class Buffer {
 public:
  Buffer() = default;
  // Scratch space for `count` items, which takes from `memory` only if N are too few.
  Buffer(Allotment& memory, size_t count) {
    if (count > N) lent_ = {memory.take<T>(count), count};
  }

  // Moves the items to room for `count`, which is at least the present capacity.
  void move_to(Allotment& memory, size_t count) {
    T* const items = memory.take<T>(count);
    if (!items) return;
    std::copy_n(data(), capacity(), items);
    lent_ = {items, count};
  }

  size_t capacity() const { return lent_.empty() ? N : lent_.size(); }
  T* data() { return lent_.empty() ? own_ : lent_.data(); }
  const T* data() const { return lent_.empty() ? own_ : lent_.data(); }
  T& operator[](size_t i) { return data()[i]; }
  const T& operator[](size_t i) const { return data()[i]; }

 private:
  Span<T> lent_;
  T own_[N];
};

}  // namespace ocelli
