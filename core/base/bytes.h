// Copies and fills whose speed does not hang on the C library: small ones go a byte at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace ocelli {

// In the operands' own type, since 64 bits are slow on a microcontroller.
template <typename Value, typename Unit>
constexpr auto divide_up(Value value, Unit by) {
  return (value + by - 1) / by;
}
constexpr int64_t round_up(int64_t value, int64_t to) { return divide_up(value, to) * to; }

// Unaligned access.
template <typename T>
inline T load(const void* from) {
  T value;
  __builtin_memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
inline void store(void* to, T value) {
  __builtin_memcpy(to, &value, sizeof(T));
}

constexpr bool kMicrocontroller = sizeof(void*) == 4;

// What the processor moves in one instruction.
using Chunk [[gnu::vector_size(16)]] = uint8_t;
#ifdef __ARM_FEATURE_MVE
using Word = Chunk;
#else
using Word = std::conditional_t<kMicrocontroller, uint32_t, Chunk>;
#endif

// Stops the compiler from turning a loop back into a call to the C library.
inline void keep_loop() { asm volatile("" ::: "memory"); }

// Loads them all first, since loads in a row are quicker.
template <int Words>
[[gnu::always_inline]] inline void copy_words(int8_t* to, const int8_t* from) {
  const auto word = load<Word>(from);
  if constexpr (Words > 1) copy_words<Words - 1>(to + sizeof(Word), from + sizeof(Word));
  store(to, word);
}

inline uint32_t repeated(int32_t byte, uint32_t /*type*/) { return (byte & 0xFFU) * 0x01010101U; }
inline Chunk repeated(int32_t byte, Chunk /*type*/) { return Chunk{} + static_cast<uint8_t>(byte); }

// May read and write up to a Word more than `bytes`, which is above 0.
inline void copy_loosely(int8_t* to, const int8_t* from, int32_t bytes) {
  const int8_t* const end = from + bytes;
#pragma GCC unroll 1
  do {
    copy_words<1>(to, from);
    to += sizeof(Word);
    from += sizeof(Word);
    keep_loop();
  } while (from < end);
}

// May write up to a Word more than `bytes`.
inline void fill_loosely(int8_t* to, int32_t value, int32_t bytes) {
  const Word word = repeated(value, Word{});
#pragma GCC unroll 1
  for (const int8_t* const end = to + bytes; to < end; to += sizeof(Word), keep_loop()) {
    store(to, word);
  }
}

void copy_bytes(int8_t* to, const int8_t* from, int32_t bytes);
void fill_bytes(int8_t* to, int32_t value, int32_t bytes);

}  // namespace ocelli
