// Rounding twice, as rescale() does, comes to floor((x * M + C) / 2^n), with one C for x >= 0 and
// another for x < 0: a staircase under a straight line. Only 255 of its steps outlive saturation.
// The line may move up or down as far as the nearest of their corners without changing a result,
// and that leeway is nearly always thousands of times what the floats lose:
//
//   - x is counted from one of the steps, so it converts exactly and the intercept is small;
//   - M is split between two floats, exactly;
//   - the outer multiply-add rounds down, which never takes a number below its floor.
//
// That leaves the rounding of the intercept and of the inner multiply-add.
#include "host/toolchain/compiler/backends/vector_rescale.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ocelli::compiler {
namespace {

constexpr int kFloatBits = 24;

// floor((x * multiplier + constant) / 2^bits), kept within the levels [bottom, top].
struct Staircase {
  int64_t multiplier, constant;
  int bits, bottom, top;

  int level(int64_t x) const {
    return static_cast<int>(std::clamp<int64_t>((x * multiplier + constant) >> bits, bottom, top));
  }

  // How far the line is above `base` at x, in units of 2^-bits.
  int64_t excess(int64_t x, int base) const {
    return x * multiplier + constant - base * (int64_t{1} << bits);
  }

  // The least x at which the line reaches `base`.
  int64_t step(int base) const {
    const int64_t distance = -excess(0, base);
    return distance / multiplier + (distance % multiplier > 0 ? 1 : 0);
  }
};

// How far the line can move down and up without changing a level in `range`.
std::pair<int64_t, int64_t> leeway(const Staircase& stairs, Filter::Range range) {
  const int64_t multiplier = stairs.multiplier;
  const int low = stairs.level(range.low), high = stairs.level(range.high);
  int64_t down = multiplier, up = multiplier;
  if (low > stairs.bottom) down = std::min(down, stairs.excess(range.low, low));
  if (high < stairs.top) up = std::min(up, -1 - stairs.excess(range.high, high + 1));
  // The excess at each step follows from that at the step before, with no division.
  const int64_t turn = (int64_t{1} << stairs.bits) % multiplier;
  int64_t excess = stairs.excess(stairs.step(low), low);
  for (int level = low; level < high; ++level) {
    excess -= turn;
    excess += excess < 0 ? multiplier : 0;
    down = std::min(down, excess), up = std::min(up, multiplier - 1 - excess);
  }
  return {down, up};
}

// The line's height above `base` at `origin`, moved to the middle of its leeway. `rest` is the
// part of the multiplier that goes into the inner multiply-add.
std::optional<float> intercept(const Staircase& stairs, Filter::Range range, int64_t origin,
                               int base, int64_t rest) {
  // Beyond the outermost steps it is enough that the arithmetic is monotonic.
  if (stairs.level(range.low) == stairs.bottom) {
    range.low = std::min(stairs.step(stairs.bottom + 1) - 1, range.high);
  }
  if (stairs.level(range.high) == stairs.top) {
    range.high = std::max(stairs.step(stairs.top), range.low);
  }
  const int64_t reach = std::max(origin - range.low, range.high - origin);
  if (reach > 1 << kFloatBits) return {};

  const auto [down, up] = leeway(stairs, range);
  const int64_t exact = stairs.excess(origin, base), middle = exact + (up - down) / 2;
  const auto chosen = static_cast<int64_t>(static_cast<float>(middle));
  const auto inner = static_cast<uint64_t>(std::abs(chosen) + reach * rest);
  const int64_t loss = int64_t{1} << std::max<int>(std::bit_width(inner) - kFloatBits, 0);
  if (chosen - loss < exact - down || chosen > exact + up) return {};
  return std::ldexp(static_cast<float>(chosen), -stairs.bits);
}

}  // namespace

std::optional<FloatRescale> float_rescale(nn::Rescale by, int zero_point, Filter::Range range,
                                          bool two_sided) {
  // Nothing may wrap, here, in the kernel or in the reference.
  const int bits = 31 - by.shift;
  const int64_t limit = by.shift < -1 ? 3 << 29 : (1 << 29) >> std::max(by.shift, 0);
  if (by.multiplier < 1 << 30 || bits > 60 || range.low < -limit || range.high > limit) return {};

  // Levels are results less the zero point. At level 0 either staircase will do.
  const auto stairs_with = [&](int64_t nudge) {
    return Staircase{by.multiplier, (int64_t{1} << (bits - 1)) + (by.shift < 0 ? nudge : 0), bits,
                     INT8_MIN - zero_point, INT8_MAX - zero_point};
  };
  const Staircase above = stairs_with(1 << 30), below = stairs_with(-(1 << 30));
  const bool negative = below.level(range.low) < 0;
  const bool bends = by.shift < 0 && negative && below.level(range.high) >= 0;
  if (!two_sided && (bends || by.shift < -16)) return {};

  const Staircase& stairs = negative ? below : above;
  const int base = !two_sided ? -zero_point : bends ? 0 : stairs.level(range.high);
  const int64_t origin = stairs.step(base);
  if (std::max(origin - range.low, range.high - origin) > INT32_MAX) return {};

  const int32_t rest = by.multiplier % (1 << (31 - kFloatBits));
  const auto lower =
      intercept(stairs, {range.low, bends ? origin - 1 : range.high}, origin, base, rest);
  const auto upper = bends ? intercept(above, {origin, range.high}, origin, base, rest) : lower;
  if (!upper || !lower) return {};
  return FloatRescale{.origin = origin,
                      .slope = std::ldexp(static_cast<float>(by.multiplier - rest), -bits),
                      .slope_rest = std::ldexp(static_cast<float>(rest), -bits),
                      .intercept = *upper,
                      .intercept_below = *lower,
                      .offset = base + zero_point};
}

}  // namespace ocelli::compiler
