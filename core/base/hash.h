// FNV-1a, for checksums and stable choices. It is no defence against forgery.
#pragma once

#include <cstdint>

namespace ocelli {

// `Value` is uint32_t or uint64_t.
template <typename Value>
struct Fnv1a {
  static constexpr bool kWide = sizeof(Value) == 8;
  Value value = static_cast<Value>(kWide ? 0xCBF29CE484222325 : 0x811C9DC5);

  constexpr void add(Value unit) {
    value = (value ^ unit) * static_cast<Value>(kWide ? 0x100000001B3 : 0x01000193);
  }
};

template <typename Value = uint32_t, typename Bytes>
constexpr Value fnv1a(const Bytes& bytes, uint64_t seed = 0) {
  Fnv1a<Value> hash;
  hash.value ^= static_cast<Value>(seed);
  for (const uint8_t byte : bytes) hash.add(byte);
  return hash.value;
}

}  // namespace ocelli
