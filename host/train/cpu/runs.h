// Reads and writes runs of a map's pixels, for one instruction set `Isa`, which gives:
//   Vector, kLanes        floats
//   widen(), narrow()     a vector from and to bfloat16
//   kDepth                how many values each lane of an operand of dot() holds
//   kRows                 how many channels a matrix product keeps in registers
//   pack(), dot()         see pointwise.h
// The kernels are compiled once for each set, so they call no library function that the compiler
// might emit: the linker could pick that copy for a processor that cannot run it.
#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

#include "host/train/cpu/kernels.h"

namespace ocelli::train::cpu {

// Calls f with `n`, or kMost if that is less, as its template argument.
template <int kMost, typename F>
[[gnu::always_inline]] inline void with_constant(int n, F f) {
  if constexpr (kMost > 1) {
    if (n < kMost) return with_constant<kMost - 1>(n, f);
  }
  f.template operator()<kMost>();
}

template <typename Isa>
struct Runs {
  using Vector = typename Isa::Vector;
  static constexpr int kLanes = Isa::kLanes;

  static Vector all(float value) { return value - Vector{}; }
  static int least(int64_t a, int64_t b) { return static_cast<int>(a < b ? a : b); }
  static int divide_up(int64_t a, int64_t b) { return static_cast<int>((a + b - 1) / b); }
  static Vector* take(Part& part, int64_t vectors) {
    return static_cast<Vector*>(part.take(vectors * sizeof(Vector)));
  }

  // `n` pixels of a channel, from `first`.
  struct Run {
    int channel;
    int64_t first;
    int n;
  };

  static void read(const Map& map, Run run, Vector* y) {
    const uint16_t* z = start(map, map.z, run);
    const Vector gain = all(map.gain[run.channel]), shift = all(map.shift[run.channel]);
    const Vector low = all(map.low), high = all(map.high);
    for (int i = 0; i < run.n; ++i, z += kLanes) {
      prefetch(z, run);
      Vector value = gain * Isa::widen(z) + shift;
      value = value > low ? value : low;
      y[i] = value < high ? value : high;
    }
  }

  static void write(const Map& map, Run run, const Vector* sum, int part) {
    uint16_t* z = start(map, map.z, run);
    const Vector centre = all(map.centre[run.channel]);
    Sums sums;
#pragma GCC unroll 2
    for (int i = 0; i < run.n; ++i, z += kLanes) {
      prefetch(z, run);
      const Vector value = sum[i] - centre;
      Isa::narrow(value, z);
      sums.add(value, value);
    }
    sums.leave(map, run.channel, part);
  }

  static void read_gradient(const Map& map, Run run, Vector* dz) {
    const uint16_t *z = start(map, map.z, run), *g = start(map, map.g, run);
    const Vector gain = all(map.gain[run.channel]), slope = all(map.slope[run.channel]),
                 offset = all(map.offset[run.channel]);
    for (int i = 0; i < run.n; ++i, z += kLanes, g += kLanes) {
      prefetch(z, run);
      prefetch(g, run);
      dz[i] = gain * Isa::widen(g) + (slope * Isa::widen(z) + offset);
    }
  }

  static void write_gradient(const Map& map, Run run, const Vector* dy, int part) {
    const uint16_t* z = start(map, map.z, run);
    uint16_t* g = start(map, map.g, run);
    const Vector gain = all(map.gain[run.channel]), shift = all(map.shift[run.channel]);
    const Vector low = all(map.low), high = all(map.high);
    const bool adds = map.has_g;
    Sums sums;
#pragma GCC unroll 2
    for (int i = 0; i < run.n; ++i, z += kLanes, g += kLanes) {
      prefetch(g, run);
      const Vector stored = Isa::widen(z), y = gain * stored + shift;
      Vector share = y > low ? dy[i] : Vector{};
      share = y < high ? share : Vector{};
      Isa::narrow(adds ? share + Isa::widen(g) : share, g);
      sums.add(share, stored);
    }
    sums.leave(map, run.channel, part);
  }

  // Lane i of the result is the sum of the lanes of vectors[i]. kCount is a power of two.
  template <int kCount>
  [[gnu::always_inline]] static Vector totals(const Vector* vectors) {
    Vector result = fold<kCount>(vectors);
#pragma GCC unroll 4
    for (int n = kCount; n < kLanes; n *= 2) result = add_neighbours(result, result);
    return result;
  }

 private:
  static uint16_t* start(const Map& map, uint16_t* values, Run run) {
    return values + (run.channel * map.pixels + run.first) * kLanes;
  }

  // There are too many channels for the processor to follow them all by itself.
  static void prefetch(const uint16_t* now, Run run) {
    __builtin_prefetch(now + run.n * kLanes, 0, 2);
  }

  // Of a, and of a * b. Two of each take turns, so that no addition waits for the one before.
  class Sums {
   public:
    void add(Vector a, Vector b) {
      const PartialSums next = {now_.first + a, now_.second + a * b};
      now_ = other_;
      other_ = next;
    }
    void leave(const Map& map, int channel, int part) const {
      Vector* sums = reinterpret_cast<Vector*>(map.sums) + (part * map.channels + channel) * 2;
      sums[0] += now_.first + other_.first;
      sums[1] += now_.second + other_.second;
    }

   private:
    struct PartialSums {
      Vector first{}, second{};
    };
    PartialSums now_, other_;
  };

  [[gnu::always_inline]] static Vector add_neighbours(Vector a, Vector b) {
    return [&]<int... kI>(std::integer_sequence<int, kI...>) {
      return Vector{(2 * kI < kLanes ? a : b)[2 * kI % kLanes]...} +
             Vector{(2 * kI < kLanes ? a : b)[2 * kI % kLanes + 1]...};
    }
    (std::make_integer_sequence<int, kLanes>());
  }

  template <int kCount>
  [[gnu::always_inline]] static Vector fold(const Vector* vectors) {
    if constexpr (kCount == 1) {
      return *vectors;
    } else {
      return add_neighbours(fold<kCount / 2>(vectors), fold<kCount / 2>(vectors + kCount / 2));
    }
  }
};

}  // namespace ocelli::train::cpu
