// The Helium kernels' weights and scratch.
//
// Both kinds of convolution take dot products of 16 bytes, which land in core registers. A first
// pass stores those sums in scratch, and a second rescales them with one channel in each lane, so
// that either pass can keep its constants in the eight vector registers.
//
// Channels go in groups of eight, padded with zeros. A group is two quads, its even channels and
// then its odd ones, since narrowing two vectors interleaves them.
#pragma once

#include <cstdint>

#include "core/base/bytes.h"
#include "core/nn/plan_format.h"

namespace ocelli::nn::helium {

constexpr int32_t kChunk = 16;  // bytes in a vector
constexpr int32_t kQuad = 4;
constexpr int32_t kGroup = 2 * kQuad;

// The channel that comes `place`th in the weights.
constexpr int32_t channel_at(int32_t place) {
  return place / kGroup * kGroup + place % kQuad * 2 + place / kQuad % 2;
}

// How the second pass divides by a power of two. It is the kernels' `variant`.
enum class Rounding : int32_t {
  kByMultiplying,  // `divisor` is a second multiplier, which the compiler has proved exact
  kByShifting,     // `divisor` is the shift of a Rescale
};

// The nearest multiplier to 1. It leaves alone any number that does not saturate a byte.
constexpr int32_t kOne = INT32_MAX;

// The constants of a quad, with the input's zero point folded into the bias.
struct Scales {
  int32_t bias[kQuad], multiplier[kQuad], divisor[kQuad];
};

// Sums are stored by quad, then by pixel.
struct Sums {
  int32_t of[kQuad];
};

// A matrix product's weights are all its scales, then chunks: by quad, then by depth, then by
// channel.
constexpr uint64_t matmul_weight_bytes(int32_t channels, int32_t depth) {
  return uint64_t{2} * divide_up(channels, kGroup) *
         (sizeof(Scales) + uint64_t{kQuad * kChunk} * divide_up(depth, kChunk));
}

// A matrix product's scratch is any number of these: the sums of a group for one pixel.
constexpr int32_t kSlotBytes = 2 * sizeof(Sums);

// Its first pass needs no loop for up to kUnrolledChunks. Deeper ones go round one of kLoopChunks.
constexpr int32_t kUnrolledChunks = 8, kLoopChunks = 4;

// A depthwise layer reads its input as it is, a slice of 16 channels at a time. It interleaves rows
// four by four into bands, where a word holds four taps of one channel, so that gathering four
// words gives a chunk of a window. Bands are stored by column, then by band, then by channel.
//
// Its weights are the offsets of a window's words, scales, then chunks by channel. Scratch holds
// the sums of a slice, a pixel of padding, and the bands.
constexpr int32_t kSlice = 2 * kGroup;
constexpr int32_t kBandRows = 4;
constexpr int32_t kBandBytes = kSlice * kBandRows;
constexpr int32_t kMaxBands = 4;

struct Depthwise {
  // The limits keep everything below inside an int32_t.
  static constexpr bool takes(const reference::Window& window) {
    return window.y.filter <= kMaxBands * kBandRows && window.x.filter <= 64 &&
           window.x.stride <= 16 && window.x.dilation <= 32 && window.input_channels <= 1 << 16;
  }

  constexpr explicit Depthwise(const reference::Window& window)
      : across(window.x),
        channels(window.input_channels),
        bands(divide_up(window.y.filter, kBandRows)),
        chunks(divide_up(bands * across.filter, kQuad)) {}

  constexpr int32_t column_bytes() const { return bands * kBandBytes; }
  constexpr int32_t columns(int32_t outputs) const {
    return (outputs - 1) * across.stride + (across.filter - 1) * across.dilation + 1;
  }
  // Words past the window's end have weights of zero.
  constexpr int32_t word_offset(int32_t word) const {
    const int32_t column = word / bands;
    const int32_t last = across.filter - 1;
    return (column + (column < last ? column : last) * (across.dilation - 1)) * column_bytes() +
           word % bands * kBandBytes;
  }
  // Whether the first pass has code that keeps this many chunks in registers.
  constexpr bool is_unrolled() const {
    return chunks == 1 || (chunks <= 4 && across.dilation == 1);
  }

  constexpr int32_t quads() const { return 2 * divide_up(channels, kGroup); }
  constexpr int32_t weight_bytes() const {
    return quads() * (int32_t{sizeof(Scales)} + kQuad * chunks * kChunk) + chunks * kChunk;
  }

  // Scratch has a fixed part, and a part for each output that is made at a time.
  constexpr int32_t padding_bytes() const { return divide_up(channels, kSlice) * kSlice; }
  constexpr int32_t fixed_bytes() const {
    return padding_bytes() + word_offset(kQuad * chunks - 1) + kBandBytes;
  }
  constexpr int32_t output_bytes() const { return 2 * kSlotBytes + across.stride * column_bytes(); }

  const reference::WindowAxis& across;
  int32_t channels, bands, chunks;
};

}  // namespace ocelli::nn::helium
