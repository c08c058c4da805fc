// Functions that give the same bits on every target, which libm's do not.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace ocelli::fusion {

constexpr float square(float x) { return x * x; }

// IEEE 754 fixes the rounding of these two.
inline float root(float x) { return __builtin_sqrtf(x); }
inline float magnitude(float x) { return __builtin_fabsf(x); }

// The natural logarithm of a positive number, to within 1e-4.
inline float logarithm(float x) {
  uint32_t bits = 0;
  std::memcpy(&bits, &x, sizeof bits);
  const int32_t exponent = static_cast<int32_t>(bits - 0x3F3504F3U) >> 23;  // leaves [0.71, 1.41)
  bits -= static_cast<uint32_t>(exponent) << 23;
  std::memcpy(&x, &bits, sizeof bits);
  const float z = (x - 1) / (x + 1);
  return static_cast<float>(exponent) * 0.69314718F + z * (2 + z * z * 0.6769F);
}

// e^x, to within 1e-4 of the result. Saturates beyond |x| = 40.
inline float exponential(float x) {
  x = x > -40 ? std::min(x, 40.0F) : -40;
  const int32_t exponent = static_cast<int32_t>(x * 1.44269504F + 64.5F) - 64;
  const float r = x - static_cast<float>(exponent) * 0.69314718F;
  const uint32_t bits = static_cast<uint32_t>(exponent + 127) << 23;
  float scale = 0;
  std::memcpy(&scale, &bits, sizeof bits);
  return scale * (1 + r * (1 + r * (0.5F + r * (0.16766F + r * 0.041667F))));
}

// The nearest integer in [low, high]; `low` for a NaN.
constexpr int32_t quantise(float x, int32_t low, int32_t high) {
  if (!(x > static_cast<float>(low))) return low;
  if (x >= static_cast<float>(high)) return high;
  return low + static_cast<int32_t>(x - static_cast<float>(low - 0.5F));
}

// Marsaglia's xorshift32.
class Random {
 public:
  constexpr explicit Random(uint32_t seed = 0) : state_((seed * 0x9E3779B1U + 0x7F4A7C15U) | 1U) {}

  constexpr uint32_t next() {
    state_ ^= state_ << 13;
    state_ ^= state_ >> 17;
    state_ ^= state_ << 5;
    return state_;
  }
  constexpr int below(int limit) { return static_cast<int>(((next() >> 16) * limit) >> 16); }
  constexpr float between(float low, float high) {
    return low + (high - low) * static_cast<float>(next() >> 8) * 0x1p-24F;
  }

 private:
  uint32_t state_;
};

}  // namespace ocelli::fusion
