#include "core/base/bytes.h"
#include "core/nn/kernels/planes.h"
#include "core/nn/kernels/portable/finish.h"
#include "core/nn/kernels/portable/kernels.h"

namespace ocelli::nn::portable {
namespace {

// The taps of one channel for one output row. Steps through the planes are in bytes.
struct Line {
  const int8_t* weights;
  const int8_t* weights_end;  // of the rows that do not fall on padding
  int32_t columns;
  int32_t row_step, tap_step, output_step;
};

// Some cores would otherwise load it a byte at a time.
int32_t element(const int8_t* at) { return load<int16_t>(__builtin_assume_aligned(at, 2)); }

// One row of taps for adjacent outputs. Each input and each weight is loaded once, just before it
// is first needed. At stride 2 even and odd taps take turns, so that fewer weights are held.
template <int Outputs, int Taps, int Stride>
[[gnu::always_inline]] inline void accumulate_row(const int8_t* input, const int8_t* weights,
                                                  uint32_t (&sums)[Outputs]) {
#pragma GCC unroll 2
  for (int phase = 0; phase < Stride; ++phase) {
    const int taps = (Taps - phase + Stride - 1) / Stride;
    const int inputs = Outputs + taps - 1;
    const int batch = std::max(7 - taps, 1);  // loads in a row are quicker, while registers last
    int32_t held[Taps], x[Outputs + Taps];
#pragma GCC unroll 12
    for (int i = 0; i < inputs; ++i) {
      if (i % batch == 0) {
#pragma GCC unroll 6
        for (int ahead = i; ahead < i + batch; ++ahead) {
          if (ahead < taps) held[ahead] = weights[ahead * Stride + phase];
          if (ahead < inputs) x[ahead] = element(input + 2 * (ahead * Stride + phase));
        }
        keep_loop();
      }
#pragma GCC unroll 5
      for (int output = 0; output < Outputs; ++output) {
        if (output <= i && i - output < taps) settle(sums[output] += x[i] * held[i - output]);
      }
    }
  }
}

// The same for any window.
template <int Outputs>
[[gnu::always_inline]] inline void accumulate_any_row(const Line& line, const int8_t* input,
                                                      const int8_t* weight,
                                                      uint32_t (&sums)[Outputs]) {
  const int32_t tap_step = line.tap_step, output_step = line.output_step;
  const int8_t* const end = weight + line.columns;
  do {
#pragma GCC unroll 5
    for (int i = 0; i < Outputs; ++i) sums[i] += element(input + i * output_step) * *weight;
    input += tap_step;
  } while (++weight != end);
}

// Fills [to, end) with sums, in whole tiles. `Taps` is 0 if the window's width is not known.
template <int Outputs, int Taps = 0, int Stride = 0>
void accumulate(const Line& line, const int8_t* input, uint32_t* to, const uint32_t* end) {
  for (; to < end; to += Outputs, input += Outputs * (Taps > 0 ? 2 * Stride : line.output_step)) {
    uint32_t sums[Outputs] = {};
    const int8_t* row = input;
    const int32_t row_step = line.row_step;
    const int8_t* const weights_end = line.weights_end;
    for (const int8_t* weights = line.weights; weights != weights_end; row += row_step) {
      if constexpr (Taps > 0) {
        accumulate_row<Outputs, Taps, Stride>(row, weights, sums);
      } else {
        accumulate_any_row(line, row, weights, sums);
      }
      weights += Taps > 0 ? Taps : line.columns;
    }
#pragma GCC unroll 5
    for (int i = 0; i < Outputs; ++i) to[i] = sums[i];
  }
}

// The unrolled loops may read a few outputs past the row's end, which is well within kOverread.
struct Loops {
  decltype(&accumulate<1>) tiles, last;
  int32_t spare;  // outputs that `tiles` may go past it
};

template <int Taps, int Stride>
constexpr Loops kUnrolled = {accumulate<kOutputs, Taps, Stride>,
                             accumulate<kLastOutputs, Taps, Stride>, kSpareOutputs};

Loops loops_for(const reference::WindowAxis& x) {
  static constexpr Loops kByShape[][2] = {{kUnrolled<3, 1>, kUnrolled<3, 2>},
                                          {kUnrolled<5, 1>, kUnrolled<5, 2>},
                                          {kUnrolled<7, 1>, kUnrolled<7, 2>}};
  return is_unrolled(x) ? kByShape[x.filter / 2 - 1][x.stride - 1]
                        : Loops{accumulate<kOutputs>, accumulate<1>, 0};
}

}  // namespace

bool accepts_depthwise(const FilterJob& job) {
  const reference::Window& window = job.parameters->window;
  return planes::covers_windows(job) &&
         are_channels(job.weights, window.y.filter * window.x.filter, window.output_channels);
}

void depthwise(const FilterJob& job) {
  const auto& [down, across, channels, unused] = job.parameters->window;
  const int32_t plane_bytes = job.input.view->channel_bytes;
  const uint32_t record_bytes = channel_bytes(down.filter * across.filter);
  const Finisher finisher(job, down.filter * across.filter);
  const Loops loops = loops_for(across);
  Line line{nullptr, nullptr, across.filter, 0, 2 * across.dilation, 2 * across.stride};
  for (int32_t y = job.first / across.output; y < job.end / across.output; ++y) {
    const Taps rows = taps_inside(down, y);
    const int8_t* const top = job.input.line(rows.count() > 0 ? down.source(y, rows.first) : 0);
    const int32_t skipped = rows.first * across.filter, taps = rows.count() * across.filter;
    line.row_step = rows.count() > 1 ? down.dilation * job.input.view->row_bytes : 0;
    for (int32_t x = 0; x < across.output; x += kMostOutputs) {
      const int32_t count = std::min(kMostOutputs, across.output - x);
      const int32_t tiled = (count + loops.spare) / kOutputs * kOutputs;
      const int8_t* const left = top + x * line.output_step;
      int8_t* const output = job.output.row(y) + x * finisher.pixel_bytes;
      for (const uint8_t* at = job.weights.begin(); at != job.weights.end(); at += record_bytes) {
        const auto& channel = *reinterpret_cast<const Channel*>(at);
        const int8_t* const input = left + channel.index * plane_bytes;
        line.weights = channel.weights() + skipped;
        line.weights_end = line.weights + taps;
        uint32_t sums[kMostOutputs];
        if (tiled > 0) loops.tiles(line, input, sums, sums + tiled);
        if (tiled < count) {
          loops.last(line, input + tiled * line.output_step, sums + tiled, sums + count);
        }
        finisher.write(finisher, channel, sums, count, output + channel.index);
      }
    }
  }
}

}  // namespace ocelli::nn::portable
