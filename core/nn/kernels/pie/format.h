// The weights and scratch of the ESP32-S3's kernels. docs/internals/esp32-s3.md has the design.
//
// Output channels go in groups of eight, one to each 40-bit lane of the accumulator QACC. Inputs
// are multiplied by 256 and each channel's weights by its gain, so that a lane ends up as 256 * u,
// where u = gain * sum + a constant. The back end chooses these so that 20 bits of u span all
// outputs. The output is then (multiplier * u + offset) >> fraction_bits(), saturated.
#pragma once

#include <cstdint>

#include "core/base/bytes.h"
#include "core/nn/image.h"
#include "core/nn/kernels/portable/format.h"

namespace ocelli::nn::pie {

constexpr int32_t kLanes = 8, kVectorBytes = 16;

// How a group's sums become bytes.
enum Finish : int32_t {
  kRectified,  // every negative sum gives -128
  kSigned,     // negative sums round the other way at a tie
  kMended,     // as kSigned, and then scalar code redoes the channels that this does not fit
};

// FilterParameters::variant.
struct Variant {
  uint32_t rectified : 1;
  uint32_t steep : 1;  // two bits of the multipliers' precision go to their range
  uint32_t slow_channels : 30;

  constexpr int32_t fraction_bits() const { return steep ? 36 : 38; }
};

// The weights are a record for each group, and then a portable::Channel for each slow channel, in
// order. A record is a Head, a byte for each lane of each tap, and the constants of its Finish.
struct Head {
  uint8_t low[16], high[16], low_rest[4], high_rest[4];  // QACC's first value, as it is loaded
  uint8_t gains[kLanes];
};

struct Constants {
  int16_t multiplier_low[kLanes], multiplier_high[kLanes];
  int16_t offset_low[kLanes];  // in units of -2^12
  // The rest is not stored for kRectified.
  int16_t tie[kLanes];          // what a negative sum takes off the offset, in units of 2^24
  int16_t offset_high[kLanes];  // in units of -2^28
  int16_t zero[kLanes];         // u >> 12 for a sum of 0, above a byte of -128
};

constexpr int32_t constant_bytes(Finish finish) {
  return finish == kRectified ? 3 * kVectorBytes : sizeof(Constants);
}

constexpr int32_t record_bytes(int32_t taps, Finish finish) {
  return sizeof(Head) + (taps + 1) / 2 * kVectorBytes + constant_bytes(finish);
}

// Scratch is aligned to a vector, and starts with the group in hand, widened to halfwords.
constexpr int32_t widened_bytes(int32_t taps) {
  return sizeof(Head) + (1 + (taps | 1) + 7) * kVectorBytes;
}

// Pixels that cannot be stored in place, or that need mending, are made this many at a time. Each
// then has its eight bytes in scratch, and its sums if any channel of the layer is slow.
constexpr int32_t kDetourPixels = 16, kSumsBytes = 64;

// What both kinds of layer need, before the inputs that they copy.
constexpr int32_t shared_scratch_bytes(int32_t taps, Variant variant) {
  return kVectorBytes + widened_bytes(taps) +
         kDetourPixels * (kLanes + (variant.slow_channels > 0 ? kSumsBytes : 0));
}

// A convolution's taps. Each row of its window is padded to whole groups of eight.
constexpr int32_t kMostTaps = 4608;
constexpr int32_t run_bytes(const reference::Window& window) {
  return (window.x.filter * window.input_channels + kLanes - 1) & -kLanes;
}
constexpr int32_t matmul_taps(const reference::Window& window) {
  return window.y.filter * run_bytes(window);
}

// Up to this many taps, a convolution's loop has no loop inside it.
constexpr int32_t kMostUnrolledTaps = 40;

// Gathering a window may write this far past it.
constexpr int32_t kGatherSlack = 2 * kVectorBytes;

// A depthwise layer copies one group's channels of a few padded rows, a vector for each pixel.
// Its window is widened to a square of 3, 5 or 7 taps a side.
struct Slab {
  static constexpr int32_t kLargestSide = 7, kLargestStride = 4, kMostWidth = 1024;

  constexpr explicit Slab(const reference::Window& window)
      : side(std::max<int64_t>({reach(window.x, 1), reach(window.y, 1), 3}) | 1),
        stride(window.y.stride),
        width(std::max<int64_t>(padded_width(window.x),
                                int64_t{window.x.output - 1} * window.x.stride + side)),
        possible(side <= kLargestSide && width <= kMostWidth &&
                 std::max(window.x.stride, stride) <= kLargestStride) {}

  constexpr int32_t taps() const { return side * side; }
  constexpr int32_t row_bytes() const { return width * kVectorBytes; }
  constexpr int32_t rows_for(int32_t output_rows) const {
    return (output_rows - 1) * stride + side;
  }

  int32_t side, stride, width;
  bool possible;
};

}  // namespace ocelli::nn::pie
