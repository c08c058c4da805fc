#include "host/toolchain/compiler/backends/arm_dsp_scale.h"

#include <cmath>
#include <vector>

namespace ocelli::compiler {
namespace {

__extension__ using Wide = __int128;

constexpr int64_t kNudges = 1 << 18;

// Sums [first, last] give `value`.
struct Level {
  int64_t first, last;
  int value;
};

double real_scale(const Filter& filter, int channel) {
  return std::ldexp(filter.rescales[channel].multiplier, filter.rescales[channel].shift - 31);
}

// The result is a rising staircase of at most 256 levels, so their edges pin it down.
std::vector<Level> levels_of(const Filter& filter, int channel, Filter::Range sums) {
  const auto width = static_cast<int64_t>(1 / real_scale(filter, channel));
  std::vector<Level> levels;
  for (int64_t first = sums.low; first <= sums.high; first = levels.back().last + 1) {
    const int8_t value = filter.result(channel, first);
    int64_t inside = first, outside = sums.high + 1;
    const auto probe = [&](int64_t sum) {
      if (sum > inside && sum < outside)
        (filter.result(channel, sum) == value ? inside : outside) = sum;
    };
    probe(first + width - 1), probe(first + width), probe(first + width + 1);
    while (outside - inside > 1) probe(inside + (outside - inside) / 2);
    levels.push_back({first, inside, value});
  }
  return levels;
}

// TFLite's own arithmetic, rearranged.
std::optional<FittedScale> derived_scale(const Filter& filter, int channel, bool staged,
                                         int sum_shift) {
  const auto [low, high] = filter.range(channel);
  const auto [multiplier, left] = filter.rescales[channel];
  const int right = -left;
  const int64_t limit = INT32_MAX >> sum_shift;
  const int shift = sum_shift - 1 + right;
  if (low < -limit || high > limit || shift < 1 || shift > 31 || (right < 1 && !filter.rectified()))
    return {};
  const int64_t half = int64_t{1} << (sum_shift - 2);  // of the first rounding's step
  const int64_t rounding = right > 0 ? half + (half << right) : half >> left;
  const int64_t zero = staged ? 0 : filter.parameters.output_zero_point;
  const int64_t offset = rounding + zero * (int64_t{1} << shift);
  if ((std::min<int64_t>(low, 0) - 1) * 2 * half + offset < INT32_MIN ||
      std::max<int64_t>(high, 0) * 2 * half + offset > INT32_MAX) {
    return {};
  }
  return FittedScale{{multiplier, static_cast<int32_t>(offset), shift}, sum_shift, 0};
}

}  // namespace

// The kernel computes floor((sum * slope + intercept) / 2^(32 + shift)), with slope = multiplier <<
// sum_shift and intercept = nudge * multiplier + offset * 2^32. Each edge of each level bounds the
// intercept, and some nudge nearly always reaches what is left between the bounds.
std::optional<FittedScale> scale_with_shift(const Filter& filter, int channel, bool staged,
                                            int shift, int least_sum_shift) {
  const auto ideal = [&](int sum_shift) {
    return std::ldexp(real_scale(filter, channel), 32 + shift - sum_shift);
  };
  int sum_shift = least_sum_shift;
  while (sum_shift <= kMostSumShift && ideal(sum_shift) > INT32_MAX - 4) ++sum_shift;
  const Filter::Range sums = filter.range(channel);
  if (!filter.rectified() || sum_shift > kMostSumShift || ideal(sum_shift) < 4 ||
      !filter.is_monotonic(channel) ||
      (sums.high - sums.low + 1) << sum_shift > UINT32_MAX - 2 * kNudges) {
    return {};
  }

  const std::vector<Level> levels = levels_of(filter, channel, sums);
  const int64_t centre = (sums.low + sums.high) / 2;
  const Wide one = Wide{1} << (32 + shift);
  for (const int error : {0, 1, -1, 2, -2}) {
    const int64_t multiplier = std::llround(ideal(sum_shift)) + error;
    // These leave room for the product, whose high word is within 2^30.
    Wide least = -(Wide{1} << 61), most = Wide{1} << 61;
    for (const auto& [first, last, value] : levels) {
      const auto reach = [&](int64_t sum) {
        return Wide{sum - centre} * (multiplier << sum_shift);
      };
      const int stored = staged ? value - INT8_MIN : value;
      if (value > INT8_MIN) least = std::max(least, stored * one - reach(first));
      if (value < INT8_MAX) most = std::min(most, (stored + 1) * one - reach(last) - 1);
    }
    // Too narrow a gap would take too long to hit.
    if (most - least < (Wide{1} << 32) / kNudges) continue;
    for (int64_t nudge = 0; nudge < kNudges; ++nudge) {
      const auto offset = static_cast<int64_t>(most - nudge * multiplier) >> 32;
      if (nudge * multiplier + offset * (int64_t{1} << 32) < least) continue;
      return FittedScale{{static_cast<int32_t>(multiplier), static_cast<int32_t>(offset), shift},
                         sum_shift,
                         static_cast<uint32_t>(nudge - centre * (1 << sum_shift))};
    }
  }
  return {};
}

std::optional<FittedScale> any_scale(const Filter& filter, int channel, bool staged,
                                     int sum_shift) {
  if (auto derived = derived_scale(filter, channel, staged, sum_shift)) return derived;
  // A nearly dead channel has a tiny scale and a vast bias. This shift leaves room for 256 levels.
  const auto fitted = scale_with_shift(filter, channel, staged, 12 + sum_shift, sum_shift);
  return fitted && fitted->sum_shift == sum_shift ? fitted : std::nullopt;
}

}  // namespace ocelli::compiler
