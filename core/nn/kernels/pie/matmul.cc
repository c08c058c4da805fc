// Convolutions. A 1x1 reads its input in place, and any other gathers a batch of windows first.
#include "core/nn/kernels/pie/groups.h"

#if OCELLI_PIE

namespace ocelli::nn::pie {
namespace {

// Pixels that are evenly spaced in both the input and the output. Rings break a step into three.
struct Runs {
  static constexpr int kMost = 3;
  Groups::Pixels runs[kMost];
  int count = 0;

  void make(Groups& groups) const {
    while (groups.next()) {
      for (int i = 0; i < count; ++i) groups.make(runs[i]);
    }
  }
};

void multiply_in_place(const FilterJob& job, Groups& groups) {
  Cursor from(job.input, job.input_first), to(job.output, job.first);
  for (int32_t left = job.end - job.first; left > 0;) {
    Runs all;
    while (left > 0 && all.count < Runs::kMost) {
      const int32_t pixels = std::min({left, from.run(), to.run()});
      all.runs[all.count++] = {from.get(), to.get(), pixels};
      left -= pixels;
      if (left > 0) from.advance(pixels), to.advance(pixels);
    }
    all.make(groups);
  }
}

// One row of taps of a window that reaches the padding.
void gather_edge(const FilterParameters& p, const int8_t* row, int32_t x, int8_t* to) {
  const int32_t channels = p.window.input_channels;
  const Taps taps = taps_inside(p.window.x, x);
  const int8_t* const from = row + p.window.x.source(x, taps.first) * channels;
  fill_bytes(to, p.input_zero_point, run_bytes(p.window));
  if (taps.count() <= 0) return;
  to += taps.first * channels;
  if (channels % kLanes == 0) return ocelli_pie_gather(to, 0, from, 0, 1, taps.count() * channels);
  copy_bytes(to, from, taps.count() * channels);
}

// The windows of outputs [x, end) of row y.
void gather(const FilterParameters& p, Image input, int32_t y, int32_t x, int32_t end, int8_t* to) {
  const reference::WindowAxis& across = p.window.x;
  const int32_t channels = p.window.input_channels;
  const int32_t run = run_bytes(p.window), step = matmul_taps(p.window);
  int32_t inner = x, inner_end = end;  // whose windows lie wholly inside the row
  while (inner < inner_end && across.source(inner, 0) < 0) ++inner;
  while (inner < inner_end && across.source(inner_end - 1, across.filter) > across.input) {
    --inner_end;
  }
  const Taps rows = taps_inside(p.window.y, y);
  for (int32_t tap = 0; tap < p.window.y.filter; ++tap, to += run) {
    const auto window = [&](int32_t at) { return to + (at - x) * step; };
    if (tap < rows.first || tap >= rows.end) {
      fill_bytes(to, p.input_zero_point, run);
      if (end - x > 1) ocelli_pie_gather(to + step, step, to, 0, end - x - 1, run);
      continue;
    }
    const int8_t* const row = input.row(p.window.y.source(y, tap));
    for (int32_t at = x; at < inner; ++at) gather_edge(p, row, at, window(at));
    for (int32_t at = inner_end; at < end; ++at) gather_edge(p, row, at, window(at));
    if (inner == inner_end) continue;
    ocelli_pie_gather(window(inner), step, row + across.source(inner, 0) * channels,
                      across.stride * channels, inner_end - inner, run);
  }
}

void multiply_windows(const FilterJob& job, Groups& groups) {
  const FilterParameters& p = *job.parameters;
  const int32_t taps = matmul_taps(p.window), width = p.window.x.output;
  const int32_t batch = (groups.spare_bytes() - kGatherSlack) / taps;
  for (int32_t pixel = job.first; pixel < job.end;) {
    Runs all;
    int8_t* windows = groups.spare();
    const int32_t batch_end = std::min(pixel + batch, job.end);
    while (pixel < batch_end && all.count < Runs::kMost) {
      const Cursor to(job.output, pixel);
      const int32_t end = std::min(batch_end, pixel + to.run());
      all.runs[all.count++] = {windows, to.get(), end - pixel};
      for (int32_t count = 0; pixel < end; pixel += count, windows += count * taps) {
        const int32_t x = pixel % width;
        count = std::min(width - x, end - pixel);
        gather(p, job.input, pixel / width, x, x + count, windows);
      }
    }
    all.make(groups);
  }
}

}  // namespace

bool accepts_matmul(const FilterJob& job) {
  const FilterParameters& p = *job.parameters;
  return p.patches == 0 && p.window.x.dilation == 1 && p.depth() <= kMostTaps &&
         matmul_taps(p.window) <= kMostTaps &&
         Groups::accepts(job, matmul_taps(p.window), matmul_taps(p.window) + kGatherSlack);
}

void matmul(const FilterJob& job) {
  const reference::Window& window = job.parameters->window;
  const int32_t taps = matmul_taps(window), eights = taps / kLanes;
  Groups groups(job, taps, taps <= kMostUnrolledTaps ? eights - 1 : kDeepLoops + eights % 2);
  const bool in_place = is_pointwise(window) && taps == window.input_channels &&
                        is_aligned(job.input.memory, job.input.view->row_bytes);
  in_place ? multiply_in_place(job, groups) : multiply_windows(job, groups);
}

}  // namespace ocelli::nn::pie

#endif
