// Functions that give the same bits on every target, which libm's do not.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace ocelli {

constexpr float square(float x) { return x * x; }

// IEEE 754 fixes the rounding of these two.
inline float root(float x) { return __builtin_sqrtf(x); }
inline float magnitude(float x) { return __builtin_fabsf(x); }

template <typename To, typename From>
To bit_cast(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

// For detection heads, to within 1e-6. The exponential clamps x to [-80, 80], and the logarithm
// needs a normal x > 0.
float exponential(float x);
float logarithm(float x);

// For inner loops, to within 1e-4 at half the work. The exponential clamps x to [-40, 40].
inline float fast_exponential(float x) {
  x = x > -40 ? std::min(x, 40.0F) : -40;
  const int32_t exponent = static_cast<int32_t>(x * 1.44269504F + 64.5F) - 64;
  const float r = x - static_cast<float>(exponent) * 0.69314718F;
  return bit_cast<float>((exponent + 127) << 23) *
         (1 + r * (1 + r * (0.5F + r * (0.16766F + r * 0.041667F))));
}
inline float fast_logarithm(float x) {
  const auto bits = bit_cast<uint32_t>(x);
  const int32_t exponent = static_cast<int32_t>(bits - 0x3F3504F3U) >> 23;  // leaves [0.71, 1.41)
  x = bit_cast<float>(bits - (static_cast<uint32_t>(exponent) << 23));
  const float z = (x - 1) / (x + 1);
  return static_cast<float>(exponent) * 0.69314718F + z * (2 + z * z * 0.6769F);
}

float tangent_of_degrees(float degrees);  // from 0 up to 90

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

}  // namespace ocelli
