#include "core/nn/kernels/helium/kernels.h"

#if defined(__ARM_FEATURE_MVE)
#include "core/base/bytes.h"
#include "core/nn/kernels/helium/windows.h"

namespace ocelli::nn::helium {
namespace {

// An input row from some column on. A row of padding is one pixel, with a step of 0.
struct Line {
  const int8_t* pixels;
  int32_t step;
};

// The columns that a run's windows cover, and where their bands go.
struct Strip {
  Line lines[kMaxBands * kBandRows];
  int8_t* bands;  // of the first column inside the input
  int32_t columns, column_bytes;
};

// Makes one band of a slice. Its other rows are left to chance, as their weights are zero.
template <int Rows>
[[gnu::noinline]] void interleave(const Strip& strip, const Line* lines, int32_t channel,
                                  int8_t* to) {
  int32_t columns = strip.columns;
  const int32_t column_bytes = strip.column_bytes;
  Line local[Rows];
#pragma GCC unroll 4
  for (int i = 0; i < Rows; ++i) local[i] = {lines[i].pixels + channel, lines[i].step};
  int8x16x4_t rows;
#pragma GCC unroll 4
  for (int i = Rows; i < kBandRows; ++i) rows.val[i] = vuninitializedq_s8();
  do {
#pragma GCC unroll 4
    for (int i = 0; i < Rows; ++i) {
      rows.val[i] = vldrbq_s8(local[i].pixels);
      local[i].pixels += local[i].step;
    }
    vst4q_s8(to, rows);
    asm("" : "+r"(to));  // or GCC 12 gives VST4 an addressing mode that it lacks
    to += column_bytes;
  } while (--columns != 0);
}

using Interleave = void (*)(const Strip&, const Line*, int32_t, int8_t*);
constexpr Interleave kInterleave[] = {interleave<1>, interleave<2>, interleave<3>, interleave<4>};

// Points the strip at the columns of output row y from x on, and pads the bands on either side.
void enter(Strip& strip, const FilterJob& job, int32_t y, int32_t x, int32_t columns, int8_t* bands,
           const int8_t* padding) {
  const auto& [down, across, channels, unused] = job.parameters->window;
  const int32_t origin = across.source(x, 0);
  const int32_t before = std::clamp<int32_t>(-origin, 0, columns);
  const int32_t end = std::clamp(across.input - origin, before, columns);
  const int8x16_t zero = vdupq_n_s8(job.parameters->input_zero_point);
  const auto pad = [&](int8_t* to, int32_t count) {
#pragma GCC unroll 1
    for (int8_t* const last = to + count * strip.column_bytes; to != last; to += kBandBytes) {
#pragma GCC unroll 4
      for (int i = 0; i < kBandRows; ++i) vstrbq_s8(to + i * kChunk, zero);
    }
  };
  pad(bands, before);
  pad(bands + end * strip.column_bytes, columns - end);
  strip.bands = bands + before * strip.column_bytes;
  strip.columns = end - before;
  if (strip.columns == 0) return;

  const int32_t step = job.input.view->pixel_bytes;
  const int32_t offset = (origin + before) * step;
#pragma GCC unroll 1
  for (int32_t tap = 0, row = down.source(y, 0); tap < down.filter; ++tap, row += down.dilation) {
    const bool inside = row >= 0 && row < down.input;
    strip.lines[tap] = inside ? Line{job.input.row(row) + offset, step} : Line{padding, 0};
  }
}

}  // namespace

bool accepts_depthwise(const FilterJob& job) {
  if (!Depthwise::takes(job.parameters->window)) return false;
  const Depthwise shape(job.parameters->window);
  if (job.input.view->channel_bytes != 1 || job.weights.size() != size_t(shape.weight_bytes()) ||
      job.scratch.size() < size_t(shape.fixed_bytes() + shape.output_bytes())) {
    return false;
  }
  const auto* offsets = reinterpret_cast<const int32_t*>(job.weights.data());
  for (int32_t word = 0; word < kQuad * shape.chunks; ++word) {
    if (offsets[word] != shape.word_offset(word)) return false;
  }
  return true;
}

void depthwise(const FilterJob& job) {
  const Depthwise shape(job.parameters->window);
  const int32_t width = shape.across.output;
  const int32_t rows = job.parameters->window.y.filter;
  const int32_t most = (job.scratch.size() - shape.fixed_bytes()) / shape.output_bytes();
  Run run(job);
  int8_t* const padding = reinterpret_cast<int8_t*>(run.sums) + most * 2 * kSlotBytes;
  int8_t* const bands = padding + shape.padding_bytes();
  fill_bytes(padding, job.parameters->input_zero_point, shape.padding_bytes());

  Windows windows{reinterpret_cast<const uint32_t*>(job.weights.data()), bands,
                  shape.across.stride * shape.column_bytes(), shape.chunks};
  const auto* const all_scales =
      reinterpret_cast<const Scales*>(windows.offsets + kQuad * shape.chunks);
  const auto* const all_weights = reinterpret_cast<const int8_t*>(all_scales + shape.quads());
  const SumWindows sum_windows = windows_kernel(shape);
  const Interleave interleave_last = kInterleave[(rows - 1) % kBandRows];
  const int32_t last_band = shape.bands - 1;
  Strip strip;
  strip.column_bytes = shape.column_bytes();

  for (int32_t y = job.first / width, end = job.end / width; y < end; ++y) {
    for (int32_t x = 0; x < width; x += most) {
      run.pixels = std::min(most, width - x);
      enter(strip, job, y, x, shape.columns(run.pixels), bands, padding);
      int8_t* const output = job.output.row(y) + x * run.pixel_bytes;
      const int8_t* weights = all_weights;
      const Scales* scales = all_scales;
      for (int32_t first = 0; first < shape.channels; first += kSlice, scales += kSlice / kQuad) {
        if (strip.columns > 0) {
          const Line* lines = strip.lines;
          int8_t* to = strip.bands;
#pragma GCC unroll 1
          for (int32_t band = 0; band < last_band; ++band, lines += kBandRows, to += kBandBytes) {
            interleave<kBandRows>(strip, lines, first, to);
          }
          interleave_last(strip, lines, first, to);
        }
        const int32_t count = std::min(kSlice, shape.channels - first);
        weights = sum_windows(windows, run, weights, count > kGroup ? 2 : 1);
        finish(run, scales, output + first, count);
      }
    }
  }
}

}  // namespace ocelli::nn::helium
#endif
