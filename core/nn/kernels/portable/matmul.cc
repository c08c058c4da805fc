#include "core/base/bytes.h"
#include "core/nn/kernels/planes.h"
#include "core/nn/kernels/portable/finish.h"
#include "core/nn/kernels/portable/kernels.h"

namespace ocelli::nn::portable {
namespace {

// Two channels of the packed pixels. Sums are unsigned because they may wrap.
struct Product {
  const int8_t* weights;
  int32_t depth;        // a multiple of four
  int32_t second_sums;  // how far the second channel's are from the first's
  // These move on with each tile.
  const uint32_t* words;
  uint32_t* sums;
};

// A pixel's byte is never picked out of its word. Shifting it to the bottom is enough: the bytes
// above it add 256 times the next pixel's sum, which is taken away at the end. So a tile needs one
// load for each input channel, and one register.
template <int Pixels, int Steps>
[[gnu::always_inline]] inline void accumulate(const uint32_t*& words, const int8_t*& weights,
                                              uint32_t (&sums)[2][Pixels]) {
#pragma GCC unroll 8
  for (int k = 0; k < Steps; ++k) {
    const int32_t u = *weights++, v = *weights++;
    uint32_t word = *words++;
    keep_loop();  // loads in a row are quicker
#pragma GCC unroll 4
    for (int p = 0; p < Pixels; ++p, word >>= 8) {
      settle(word);
      settle(sums[0][p] += word * u);
      settle(sums[1][p] += word * v);
    }
  }
}

// Does the tiles up to `last`. Depth is taken eight at a time, after four if `Odd`.
template <int Pixels, bool Odd>
void multiply(volatile Product& product, const uint32_t* volatile last) {
  const uint32_t* words = product.words;
  do {
    const int8_t* weights = product.weights;
    const uint32_t* const volatile end = words + product.depth;
    uint32_t sums[2][Pixels] = {};
    accumulate<Pixels, Odd ? 4 : 8>(words, weights, sums);
    while (words != end) accumulate<Pixels, 8>(words, weights, sums);
    uint32_t* to = product.sums;
    product.sums = to + kPixels;
#pragma GCC unroll 2
    for (const auto& channel : sums) {
#pragma GCC unroll 4
      for (int p = 0; p < Pixels; ++p)
        to[p] = channel[p] - (p + 1 < Pixels ? channel[p + 1] << 8 : 0);
      if (&channel == sums) to += product.second_sums;
    }
  } while (words != last);
  product.words = words;
}

template <int Pixels>
[[gnu::noinline]] void pack(Cursor& input, uint32_t* words, int32_t depth) {
  constexpr uint32_t kOffsets = kInputOffset * 0x01010101U >> 8 * (kPixels - Pixels);
  const uint8_t* pixels[Pixels];
#pragma GCC unroll 1
  for (auto& pixel : pixels) pixel = reinterpret_cast<const uint8_t*>(input.next());
  for (uint32_t* const end = words + depth; words != end; words += 4) {
#pragma GCC unroll 4
    for (int k = 0; k < 4; ++k) {
      uint32_t word = kOffsets;
#pragma GCC unroll 4
      for (int p = 0; p < Pixels; ++p) word ^= uint32_t{pixels[p][k]} << 8 * p;
      words[k] = word;
    }
#pragma GCC unroll 4
    for (auto& pixel : pixels) pixel += 4;
  }
}

// By the pixels in a tile, less one.
constexpr decltype(&pack<1>) kPack[] = {pack<1>, pack<2>, pack<3>, pack<4>};
template <bool Odd>
constexpr decltype(&multiply<1, Odd>) kMultiply[] = {multiply<1, Odd>, multiply<2, Odd>,
                                                     multiply<3, Odd>, multiply<4, Odd>};

// Output pixels that are made together, in evenly spaced runs.
struct Batch {
  struct Run {
    int8_t* output;
    int32_t pixels;
  };
  static constexpr int kMostRuns = 8;

  Batch(Cursor& output, int32_t most) {
    for (; pixels < most && count < kMostRuns; ++count) {
      runs[count] = {output.get(), std::min(most - pixels, output.run())};
      pixels += runs[count].pixels;
      output.advance(runs[count].pixels);
    }
  }

  Run runs[kMostRuns];
  int32_t count = 0, pixels = 0;
};

Span<const uint8_t> channels_of(const FilterJob& job) {
  const size_t pairs = job.weights.size() / pair_bytes(job.parameters->depth());
  return job.weights.first(pairs * 2 * sizeof(Channel));
}

}  // namespace

bool accepts_matmul(const FilterJob& job) {
  const int32_t depth = job.parameters->depth();
  const View& output = *job.output.view;
  return (output.element_bytes == 1 || planes::is_staged(output)) &&
         job.scratch.size() >= tile_bytes(depth) && job.weights.size() % pair_bytes(depth) == 0 &&
         are_channels(channels_of(job), 0, output.channels);
}

void matmul(const FilterJob& job) {
  const int32_t depth = padded(job.parameters->depth());
  const auto most_tiles = static_cast<int32_t>(job.scratch.size() / tile_bytes(depth));
  const int32_t channel_step = job.output.view->channel_bytes;
  const Span<const uint8_t> records = channels_of(job);
  const auto* const weights = reinterpret_cast<const int8_t*>(records.end());
  auto* const words = reinterpret_cast<uint32_t*>(job.scratch.data());
  uint32_t* const first_sums = words + most_tiles * depth;
  const auto* const multipliers = depth & 4 ? kMultiply<true> : kMultiply<false>;
  Product product{nullptr, depth, most_tiles * kPixels, nullptr, nullptr};
  const Finisher finisher(job, depth);
  Cursor input(job.input, job.input_first);
  Cursor output(job.output, job.first);

  for (int32_t left = job.end - job.first; left > 0;) {
    const Batch batch(output, std::min(left, most_tiles * kPixels));
    left -= batch.pixels;
    const int32_t tiles = batch.pixels / kPixels, rest = batch.pixels % kPixels;
    for (int32_t i = 0; i < tiles; ++i) pack<kPixels>(input, words + i * depth, depth);
    if (rest > 0) kPack[rest - 1](input, words + tiles * depth, depth);

    const auto write = [&](const Channel& channel, const uint32_t* sums) {
      for (const auto& [to, pixels] : Span<const Batch::Run>(batch.runs, batch.count)) {
        finisher.write(finisher, channel, sums, pixels, to + channel.index * channel_step);
        sums += pixels;
      }
    };
    product.weights = weights;
    for (const uint8_t* at = records.begin(); at != records.end(); at += 2 * sizeof(Channel)) {
      product.words = words, product.sums = first_sums;
      if (tiles > 0) multipliers[kPixels - 1](product, words + tiles * depth);
      if (rest > 0) multipliers[rest - 1](product, words + (tiles + 1) * depth);
      product.weights += 2 * depth;
      const auto* const pair = reinterpret_cast<const Channel*>(at);
      write(pair[0], first_sums);
      write(pair[1], first_sums + product.second_sums);
    }
  }
}

}  // namespace ocelli::nn::portable
