// A channel's output is a staircase of at most 255 steps over its sum. The vector unit draws a
// line and rounds it down, so the two agree everywhere if they agree on both sides of each step.
#include "host/toolchain/compiler/backends/pie_scale.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace ocelli::compiler {
namespace {

constexpr int kCoarseBits = 12;  // u >> 12 is a byte, and is about the output
constexpr int kOffsetBits = 12, kTieBits = 24;

// The coarse and fine parts add up to u exactly while it is within this. Further out, the fine
// part saturates, and the line stays beyond its value here.
constexpr int64_t kLargestU = 552'900;

// Sixteen times the multiplier must have two signed digits.
constexpr int64_t kLargestMultiplier = (int64_t{1} << 27) - (1 << 12);
constexpr int64_t kLeastMultiplier = 1 << 18;  // so that the line rises faster than its noise
constexpr int kSearch = 4;                     // how far the multiplier may stray from its ideal

// The fine part is still in QACC when the products are added to it.
int64_t noise(int64_t u) { return std::abs(u) < 1 << 19 ? 1 << 12 : 1 << 15; }

// The least sum that gives `level`.
struct Step {
  int64_t sum;
  int level;
};

std::vector<Step> steps_of(const Filter& filter, int channel, double slope) {
  const auto [low, high] = filter.range(channel);
  const auto result = [&](int64_t sum) { return filter.result(channel, sum); };
  std::vector<Step> steps;
  for (int level = result(low) + 1, last = result(high); level <= last; ++level) {
    const double guess = (level - filter.parameters.output_zero_point - 0.5) / slope;
    auto sum = static_cast<int64_t>(std::clamp<double>(guess, low + 1.0, high));
    while (result(sum) < level) ++sum;
    while (result(sum - 1) >= level) --sum;
    steps.push_back({sum, level});
  }
  return steps;
}

}  // namespace

std::optional<PieScale> fit_pie_scale(const Filter& filter, int channel, int fraction_bits,
                                      bool is_signed) {
  const nn::Rescale rescale = filter.rescales[channel];
  const int shift = -rescale.shift;
  if (!filter.is_monotonic(channel) || shift < 1 || shift > fraction_bits - kTieBits) return {};
  const double slope = std::ldexp(rescale.multiplier, -31 - shift);
  PieScale scale{.gain = static_cast<int>(std::clamp(std::ldexp(slope, kCoarseBits), 1.0, 255.0))};
  const double slope_in_u = slope / scale.gain;
  const int64_t ideal = std::llround(std::ldexp(slope_in_u, fraction_bits));
  if (ideal < kLeastMultiplier || ideal + kSearch > kLargestMultiplier) return {};

  // TFLite's two roundings add half a step, and half of one before its last shift.
  const double intercept = filter.parameters.output_zero_point + 0.5 + std::ldexp(0.5, -shift);
  int64_t origin = std::llround(intercept / slope_in_u);  // u for a sum of 0
  if (is_signed) {
    scale.zero = std::clamp<int>(std::lround(std::ldexp(origin, -kCoarseBits)), -127, 127);
    scale.tie = 1 << (fraction_bits - kTieBits - shift);
    origin = int64_t{scale.zero} << kCoarseBits;
  }
  const auto u_of = [&](int64_t sum) { return scale.gain * sum + origin; };

  // No partial sum may saturate QACC, which holds 256 * u.
  const int64_t first = u_of(filter.bias_for(channel, 0));
  int64_t swing = 0;
  for (const int8_t weight : filter.weights_of(channel)) swing += 128 * std::abs(weight);
  if (std::abs(first) + scale.gain * swing >= INT32_MAX - kLargestU) return {};
  scale.start = 256 * first;

  const auto [low, high] = filter.range(channel);
  const int lowest = filter.result(channel, low), highest = filter.result(channel, high);
  if ((u_of(low) < -kLargestU && lowest != INT8_MIN) ||
      (u_of(high) > kLargestU && highest != INT8_MAX) || u_of(low) > kLargestU ||
      u_of(high) < -kLargestU) {
    return {};
  }
  const std::vector<Step> steps = steps_of(filter, channel, slope);
  if (!steps.empty() &&
      (u_of(steps.front().sum - 1) < -kLargestU || u_of(steps.back().sum) > kLargestU)) {
    return {};
  }

  for (int turn = 0; turn <= 2 * kSearch; ++turn) {
    const int64_t multiplier = ideal + (turn % 2 == 0 ? turn / 2 : -(turn + 1) / 2);
    // Only kSigned has a second digit for the offset.
    int64_t most = (is_signed ? int64_t{INT16_MAX} << 16 : INT16_MAX) << kOffsetBits, least = -most;
    const auto needs = [&](int64_t sum, int level) {  // the offset at which it just gives `level`
      const int64_t tie = sum < 0 ? int64_t{scale.tie} << kTieBits : 0;
      return (int64_t{level} << fraction_bits) - multiplier * u_of(sum) + tie;
    };
    const auto reaches = [&](int64_t sum, int level) {
      least = std::max(least, needs(sum, level) + noise(u_of(sum)));
    };
    const auto stays_below = [&](int64_t sum, int level) {
      most = std::min(most, needs(sum, level) - noise(u_of(sum)) - 1);
    };
    for (const auto& [sum, level] : steps) reaches(sum, level), stays_below(sum - 1, level);
    if (lowest != INT8_MIN) reaches(low, lowest);
    if (highest != INT8_MAX) stays_below(high, highest + 1);
    if (most >> kOffsetBits << kOffsetBits < least) continue;
    scale.multiplier = static_cast<int32_t>(multiplier);
    scale.offset = static_cast<int32_t>(-(most >> kOffsetBits));
    return scale;
  }
  return {};
}

}  // namespace ocelli::compiler
