#include "host/toolchain/compiler/backends/vector_rescale.h"

#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <random>

namespace ocelli::compiler {
namespace {

// What the kernels do. Volatile keeps the arithmetic between the changes of mode.
int float_result(const FloatRescale& r, int64_t accumulator) {
  const volatile auto sum = static_cast<int32_t>(accumulator - r.origin);
  std::fesetround(FE_DOWNWARD);
  const auto x = static_cast<float>(sum);
  const volatile float y =
      std::fma(x, r.slope, std::fma(x, r.slope_rest, sum < 0 ? r.intercept_below : r.intercept));
  std::fesetround(FE_TONEAREST);
  return static_cast<int>(std::clamp<double>(std::floor(double{y}) + r.offset, INT8_MIN, INT8_MAX));
}

// Both results are monotonic, so it is enough that they agree on each side of every step.
void expect_exact(const FloatRescale& found, nn::Rescale by, int zero_point, Filter::Range range) {
  const auto exact = [&](int64_t x) {
    return std::clamp(nn::rescale(static_cast<int32_t>(x), by) + zero_point, INT8_MIN, INT8_MAX);
  };
  for (int64_t start = range.low, last = 0; start <= range.high; start = last + 1) {
    last = start;
    for (int64_t stride = int64_t{1} << 31; stride > 0; stride /= 2) {
      if (last + stride <= range.high && exact(last + stride) == exact(start)) last += stride;
    }
    for (const int64_t x : {start, last}) {
      ASSERT_EQ(float_result(found, x), exact(x))
          << x << " by " << by.multiplier << " << " << by.shift << ", zero point " << zero_point;
    }
  }
}

TEST(FloatRescale, IsExactAtEveryStep) {
  std::mt19937 engine(1);
  const auto between = [&](int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine() % (high - low + 1));
  };
  // Simple fractions put steps on ties, or next to them.
  const int32_t awkward[] = {1 << 30, (1 << 30) + 1, 3 << 29, 0x55555555, 0x66666666, INT32_MAX};
  for (int trial = 0; trial < 4000 && !HasFailure(); ++trial) {
    const nn::Rescale by{
        static_cast<int32_t>(trial % 3 == 0 ? awkward[between(0, 5)] : between(1 << 30, INT32_MAX)),
        static_cast<int32_t>(between(-28, 4))};
    const int zero_point =
        trial % 2 == 0 ? INT8_MIN : static_cast<int>(between(INT8_MIN, INT8_MAX));
    const int64_t spread = int64_t{1} << between(4, 22);
    const int64_t most = int64_t{1} << std::min(8 - by.shift, 30);
    const int64_t bias = trial % 5 == 0 ? between(-most, most) : between(-spread, spread);
    const Filter::Range range{bias - spread, bias + spread};
    for (const bool two_sided : {false, true}) {
      const std::optional<FloatRescale> found = float_rescale(by, zero_point, range, two_sided);
      if (found) expect_exact(*found, by, zero_point, range);
      if (found && !two_sided) {
        EXPECT_TRUE(found->offset == 0 && found->intercept == found->intercept_below);
      }
      // A layer with one channel that fails is left to the portable kernels.
      if (by.shift >= -15 && (two_sided || zero_point == INT8_MIN)) {
        EXPECT_TRUE(found) << by.multiplier << " << " << by.shift;
      }
    }
  }
}

TEST(FloatRescale, RefusesWhatItCannotProve) {
  EXPECT_FALSE(float_rescale({1 << 30, 8}, 0, {-(1 << 26), 1 << 26}, true));    // wraps
  EXPECT_FALSE(float_rescale({1 << 30, -20}, 0, {-(1 << 28), 1 << 28}, true));  // beyond 24 bits
  EXPECT_FALSE(float_rescale({1 << 30, -8}, 0, {-1000, 1000}, false));
}

}  // namespace
}  // namespace ocelli::compiler
