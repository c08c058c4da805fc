#include "core/base/arithmetic.h"

namespace ocelli {

float exponential(float x) {
  x = x > -80 ? (x < 80 ? x : 80) : -80;  // in this order, NaN becomes -80
  // e^x = 2^n e^r. The logarithm of 2 is in two parts, of which the first multiplies exactly.
  const auto n = static_cast<int32_t>(x * 1.44269504F + (x < 0 ? -0.5F : 0.5F));
  const float r = x - n * 0.693359375F + n * 2.12194440e-4F;
  const float series =
      1 + r * (1 + r * (1.0F / 2 +
                        r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720))))));
  return series * bit_cast<float>((n + 127) << 23);
}

float logarithm(float x) {
  // x = 2^n m with m within a factor sqrt(2) of 1, and ln m = 2 atanh((m - 1) / (m + 1)).
  const auto bits = bit_cast<int32_t>(x);
  const int32_t n = (bits - 0x3F3504F3) >> 23;
  const auto m = bit_cast<float>(bits - n * (1 << 23));
  const float s = (m - 1) / (m + 1), s2 = s * s;
  return n * 0.693147181F + s * (2 + s2 * (2.0F / 3 + s2 * (2.0F / 5 + s2 * (2.0F / 7))));
}

float tangent_of_degrees(float degrees) {
  // Lambert's continued fraction.
  const float x = degrees * 0.0174532925F;
  float tail = 15;
  for (int odd = 13; odd > 0; odd -= 2) tail = odd - x * x / tail;
  return x / tail;
}

}  // namespace ocelli
