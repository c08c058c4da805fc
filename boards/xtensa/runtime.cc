// The library functions that the compiler calls. An ESP8266 has them in ROM, so Debian's toolchain
// has none. The arithmetic uses the ESP32-S3's own instructions, but pays for a call each time,
// which Espressif's compiler would not.
#include <cstddef>
#include <cstdint>

asm(R"(
  .macro ocelli_routine name
    .section .text.\name, "ax"
    .align 4
    .global \name
    .type \name, @function
\name:
  .endm

  .macro ocelli_integer name, instruction
    ocelli_routine \name
    \instruction a2, a2, a3
    ret
  .endm
  ocelli_integer __divsi3, quos
  ocelli_integer __udivsi3, quou
  ocelli_integer __modsi3, rems
  ocelli_integer __umodsi3, remu

  .macro ocelli_float name, instruction
    ocelli_routine \name
    wfr f0, a2
    wfr f1, a3
    \instruction f0, f0, f1
    rfr a2, f0
    ret
  .endm
  ocelli_float __addsf3, add.s
  ocelli_float __subsf3, sub.s
  ocelli_float __mulsf3, mul.s

  .macro ocelli_conversions to_float, float, to_integer, truncate
    ocelli_routine \to_float
    \float f0, a2, 0
    rfr a2, f0
    ret
    ocelli_routine \to_integer
    wfr f0, a2
    \truncate a2, f0, 0
    ret
  .endm
  ocelli_conversions __floatsisf, float.s, __fixsfsi, trunc.s
  ocelli_conversions __floatunsisf, ufloat.s, __fixunssfsi, utrunc.s

  ocelli_routine __muldi3
    mull a3, a3, a4
    mull a5, a2, a5
    muluh a6, a2, a4
    mull a2, a2, a4
    add a3, a3, a5
    add a3, a3, a6
    ret

  ocelli_routine __umulsidi3
    muluh a4, a2, a3
    mull a2, a2, a3
    mov a3, a4
    ret
  .text
)");

namespace {

using Word [[gnu::may_alias]] = uint32_t;

bool is_aligned(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer) % 4 == 0; }

}  // namespace

// The build keeps the compiler from turning these loops back into calls.
extern "C" {

int64_t __divmoddi4(int64_t, int64_t, int64_t* remainder);
uint64_t __udivmoddi4(uint64_t, uint64_t, uint64_t* remainder);

int64_t __divdi3(int64_t a, int64_t b) {
  int64_t remainder = 0;
  return __divmoddi4(a, b, &remainder);
}

uint64_t __udivdi3(uint64_t a, uint64_t b) { return __udivmoddi4(a, b, nullptr); }

uint64_t __umoddi3(uint64_t a, uint64_t b) { return a - __udivdi3(a, b) * b; }

// Correctly rounded, a bit at a time.
float sqrtf(float x) {
  uint32_t bits = 0;
  __builtin_memcpy(&bits, &x, sizeof bits);
  if (!(x > 0) || bits == 0x7F800000) return x < 0 ? __builtin_nanf("") : x;
  if (bits >> 23 == 0) return sqrtf(x * 0x1p24F) * 0x1p-12F;
  const uint32_t exponent = (bits >> 23) + 127;
  uint32_t rest = ((bits & 0x7FFFFF) | 0x800000) << (1 + exponent % 2), root = 0;
  for (uint32_t bit = 1 << 24; bit != 0; bit >>= 1, rest *= 2) {
    if (2 * root + bit > rest) continue;
    rest -= 2 * root + bit;
    root += bit;
  }
  bits = ((exponent / 2 - 1) << 23) + (root + 1) / 2;
  __builtin_memcpy(&x, &bits, sizeof x);
  return x;
}

void* memcpy(void* destination, const void* source, size_t bytes) {
  auto* to = static_cast<uint8_t*>(destination);
  const auto* from = static_cast<const uint8_t*>(source);
  if (is_aligned(to) && is_aligned(from)) {
#pragma GCC unroll 4
    for (; bytes >= 4; bytes -= 4, to += 4, from += 4) {
      *reinterpret_cast<Word*>(to) = *reinterpret_cast<const Word*>(from);
    }
  }
  while (bytes-- > 0) *to++ = *from++;
  return destination;
}

void* memmove(void* destination, const void* source, size_t bytes) {
  auto* const to = static_cast<uint8_t*>(destination);
  const auto* const from = static_cast<const uint8_t*>(source);
  if (to <= from) {
    for (size_t i = 0; i < bytes; ++i) to[i] = from[i];
  } else {
    while (bytes-- > 0) to[bytes] = from[bytes];
  }
  return destination;
}

void* memset(void* destination, int value, size_t bytes) {
  auto* to = static_cast<uint8_t*>(destination);
  for (; bytes > 0 && !is_aligned(to); --bytes) *to++ = value;
  const uint32_t word = (value & 0xFFU) * 0x01010101U;
#pragma GCC unroll 4
  for (; bytes >= 4; bytes -= 4, to += 4) *reinterpret_cast<Word*>(to) = word;
  while (bytes-- > 0) *to++ = value;
  return destination;
}

int memcmp(const void* first, const void* second, size_t bytes) {
  const auto *a = static_cast<const uint8_t*>(first), *b = static_cast<const uint8_t*>(second);
  for (; bytes > 0; --bytes, ++a, ++b) {
    if (*a != *b) return *a - *b;
  }
  return 0;
}

size_t strlen(const char* text) {
  size_t length = 0;
  while (text[length] != 0) ++length;
  return length;
}

}  // extern "C"
