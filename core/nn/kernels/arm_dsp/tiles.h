// Packs pixels into the tiles that the matrix product's loops read; see format.h.
#pragma once

#include "core/base/bytes.h"
#include "core/nn/image.h"
#include "core/nn/kernels/arm_dsp/instructions.h"
#include "core/nn/kernels/arm_dsp/loops.h"

namespace ocelli::nn::arm_dsp {

// Each form says how four inputs of one of `Pixels` pixels are stored, and reads inputs 0 and 2, or
// 1 and 3, back as halfwords.

// Inputs 0 and 2 are made unsigned.
struct ByteInputs {
  static constexpr int kWords = 1;

  template <int Pixels>
  static void put(uint32_t* to, uint32_t inputs) {
    *to = inputs ^ 0x00800080;
  }
  template <int Pixels>
  static uint32_t even(const uint32_t* from) {
    return *from & 0x00FF00FF;
  }
  template <int Pixels>
  static uint32_t odd(const uint32_t* from) {
    return odd_signed(*from);
  }
};

// All inputs are made unsigned, and shifted.
struct HalfwordInputs {
  static constexpr int kWords = 2;

  template <int Pixels>
  static void put(uint32_t* to, uint32_t inputs) {
    constexpr uint32_t kMask = 0x00FF00FF << kHalfwordSumShift;
    inputs ^= 0x80808080;
    to[0] = inputs << kHalfwordSumShift & kMask;
    to[Pixels] = inputs >> (8 - kHalfwordSumShift) & kMask;
  }
  template <int Pixels>
  static uint32_t even(const uint32_t* from) {
    return from[0] >> kHalfwordSumShift;
  }
  template <int Pixels>
  static uint32_t odd(const uint32_t* from) {
    return from[Pixels] >> kHalfwordSumShift;
  }
};

template <typename Form, int Pixels>
class TilePacker {
 public:
  // Packs the next `count` pixels, whose places are given from `origin`. Returns the tiles' end.
  static uint32_t* pack(Cursor& input, Cursor& output, const int8_t* origin, int32_t count,
                        int32_t steps, uint32_t* to) {
    while (count > 0) {
      Tiles tiles;
      tiles.count = std::min({count, input.run(), output.run()}) / Pixels;
      if (tiles.count > 0) {
#pragma GCC unroll 3
        for (int p = 0; p < Pixels; ++p) {
          tiles.from[p] = input.get() + p * input.step();
          tiles.places[p] = output.get() + p * output.step() - origin;
        }
        input.advance(tiles.count * Pixels), output.advance(tiles.count * Pixels);
      } else {
        // One tile crosses the end of a row or a ring, or is short and repeats a pixel.
        tiles.count = 1;
        for (int p = 0; p < Pixels; ++p) {
          tiles.from[p] = p == 0 || p < count ? input.next() : tiles.from[0];
          tiles.places[p] = p == 0 || p < count ? output.next() - origin : tiles.places[0];
        }
      }
      tiles.from_skip = Pixels * input.step() - 4 * steps;
      tiles.place_step = Pixels * output.step();
      to = pack_tiles(tiles, steps, to);
      count -= tiles.count * Pixels;
    }
    return to;
  }

 private:
  static constexpr int kStepWords = Pixels * Form::kWords;

  // The first of `count` evenly spaced tiles.
  struct Tiles {
    const int8_t* from[Pixels];
    int32_t places[Pixels];
    int32_t count, from_skip, place_step;
  };

  template <int Steps>
  [[gnu::always_inline]] static void pack_steps(const int8_t* (&from)[Pixels], uint32_t*& to) {
    constexpr int kGroup = Steps == 1 ? 1 : 2;  // as many loads in a row as there are registers for
#pragma GCC unroll 4
    for (int first = 0; first < Steps; first += kGroup) {
      uint32_t words[kGroup * Pixels];
#pragma GCC unroll 6
      for (int i = 0; i < kGroup * Pixels; ++i) {
        words[i] = load<uint32_t>(from[i % Pixels] + 4 * (first + i / Pixels));
      }
#pragma GCC unroll 6
      for (int i = 0; i < kGroup * Pixels; ++i) {
        Form::template put<Pixels>(to + (first + i / Pixels) * kStepWords + i % Pixels, words[i]);
      }
    }
#pragma GCC unroll 3
    for (int p = 0; p < Pixels; ++p) from[p] += 4 * Steps;
    to += Steps * kStepWords;
  }

  [[gnu::noinline]] static uint32_t* pack_tiles(const Tiles& tiles, int32_t steps, uint32_t* to) {
    const int8_t* from[Pixels];
#pragma GCC unroll 3
    for (int p = 0; p < Pixels; ++p) from[p] = tiles.from[p];
    for (int32_t tile = 0; tile < tiles.count; ++tile, to += Pixels) {
      if (steps & 1) pack_steps<1>(from, to);
      if (steps & 2) pack_steps<2>(from, to);
      for (int32_t left = steps >> 2; left > 0; --left) pack_steps<4>(from, to);
      const int32_t place = tile * tiles.place_step, skip = tiles.from_skip;
#pragma GCC unroll 3
      for (int p = 0; p < Pixels; ++p) to[p] = tiles.places[p] + place, from[p] += skip;
    }
    return to;
  }
};

}  // namespace ocelli::nn::arm_dsp
