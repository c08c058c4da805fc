#include "host/toolchain/compiler/linear_sum.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace ocelli::compiler {
namespace {

namespace reference = nn::reference;

constexpr int kFinestShift = 23;
constexpr int kSearch = 6;  // how far each factor may stray from its ideal
// How far the offset may stray. Only pairs within twice this of a rounding edge can constrain it.
constexpr int64_t kMargin = 2 * 128 * kSearch;

// The offset must be at least, or at most, `bound` - a * x - b * y.
struct Edge {
  int x, y;
  int64_t bound;
};

double real(nn::Rescale by) { return std::ldexp(by.multiplier, by.shift - 31); }

}  // namespace

std::optional<nn::LinearSum> fit_linear_sum(const reference::AddParameters& add) {
  if (add.output.min != INT8_MIN || add.output.max != INT8_MAX) return {};
  const double to_output = std::ldexp(real(add.to_output), reference::AddOperand::kSpareBits);
  const double slope_a = real(add.a.to_sum) * to_output, slope_b = real(add.b.to_sum) * to_output;
  const double intercept =
      add.output.zero_point + 0.5 - slope_a * add.a.zero_point - slope_b * add.b.zero_point;
  const double largest = 128 * (slope_a + slope_b) + std::abs(intercept) + 1;
  const int shift = std::min(kFinestShift, 30 - std::ilogb(largest));
  if (shift < 16) return {};
  const auto fixed = [&](double value) { return std::llround(std::ldexp(value, shift)); };
  const int64_t ideal_a = fixed(slope_a), ideal_b = fixed(slope_b), ideal_offset = fixed(intercept);

  std::vector<Edge> floors, ceilings;
  int32_t terms[256];
  for (int y = INT8_MIN; y <= INT8_MAX; ++y) terms[y - INT8_MIN] = add_term(add.b, y);
  for (int x = INT8_MIN; x <= INT8_MAX; ++x) {
    const int32_t term = add_term(add.a, x);
    for (int y = INT8_MIN; y <= INT8_MAX; ++y) {
      const int64_t value = requantize(term + terms[y - INT8_MIN], add.to_output, add.output);
      const int64_t low = value << shift, high = ((value + 1) << shift) - 1;
      const int64_t ideal = ideal_a * x + ideal_b * y + ideal_offset;
      if (value > INT8_MIN && ideal - low < 2 * kMargin) floors.push_back({x, y, low});
      if (value < INT8_MAX && high - ideal < 2 * kMargin) ceilings.push_back({x, y, high});
    }
  }

  for (int64_t a = ideal_a - kSearch; a <= ideal_a + kSearch; ++a) {
    for (int64_t b = ideal_b - kSearch; b <= ideal_b + kSearch; ++b) {
      int64_t least = ideal_offset - kMargin, most = ideal_offset + kMargin;
      for (const auto& [x, y, bound] : floors) least = std::max(least, bound - a * x - b * y);
      for (const auto& [x, y, bound] : ceilings) most = std::min(most, bound - a * x - b * y);
      if (least <= most) {
        return nn::LinearSum{static_cast<int32_t>(a), static_cast<int32_t>(b),
                             static_cast<int32_t>(least), shift};
      }
    }
  }
  return {};
}

}  // namespace ocelli::compiler
