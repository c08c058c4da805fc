#include "core/base/bytes.h"

#include <cstring>

namespace ocelli {

void copy_bytes(int8_t* to, const int8_t* from, int32_t bytes) {
  if constexpr (kMicrocontroller) {
    for (; bytes >= 16; bytes -= 16, to += 16, from += 16) {
      copy_words<16 / sizeof(Word)>(to, from);
      keep_loop();
    }
    for (; bytes >= 4; bytes -= 4, to += 4, from += 4, keep_loop()) store(to, load<uint32_t>(from));
    for (; bytes > 0; --bytes, keep_loop()) *to++ = *from++;
  } else {
    std::memmove(to, from, bytes);
  }
}

void fill_bytes(int8_t* to, int32_t value, int32_t bytes) {
  if constexpr (kMicrocontroller) {
    const uint32_t word = repeated(value, uint32_t{});
    for (; bytes >= 64; bytes -= 64, to += 64, keep_loop()) {
#pragma GCC unroll 16
      for (size_t at = 0; at < 64; at += sizeof(Word)) store(to + at, repeated(value, Word{}));
    }
    for (; bytes >= 4; bytes -= 4, to += 4, keep_loop()) store(to, word);
    for (; bytes > 0; --bytes, keep_loop()) *to++ = static_cast<int8_t>(value);
  } else {
    std::memset(to, value, bytes);
  }
}

}  // namespace ocelli
