// Plans and packed weights are built by appending plain structs to a string of bytes.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "core/base/bytes.h"

namespace ocelli::compiler {

using Bytes = std::vector<uint8_t>;

template <typename Range>
void append_all(Bytes& bytes, const Range& values) {
  const std::span view(values);
  const auto* first = reinterpret_cast<const uint8_t*>(view.data());
  bytes.insert(bytes.end(), first, first + view.size_bytes());
}

template <typename T>
void append(Bytes& bytes, const T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  append_all(bytes, std::span(&value, 1));
}

template <typename T>
Bytes bytes_of(const T& value) {
  const auto* first = reinterpret_cast<const uint8_t*>(&value);
  return {first, first + sizeof(T)};
}

inline void pad_to(Bytes& bytes, int multiple) { bytes.resize(round_up(bytes.size(), multiple)); }

}  // namespace ocelli::compiler
