// Depthwise convolutions. For each band of rows, each group's inputs are copied into a slab whose
// padding stays as it is.
#include "core/nn/kernels/pie/groups.h"

#if OCELLI_PIE

namespace ocelli::nn::pie {
namespace {

// How many rows from `y` on, and before `end`, follow one another in memory.
int32_t adjacent_rows(const View& view, int32_t y, int32_t end) {
  if (view.row_bytes != view.width * view.pixel_bytes) return 1;
  return std::min(end - y, view.ring_rows - y % view.ring_rows);
}

// Output rows [y, y + rows), which are adjacent.
void make_band(const FilterJob& job, const Slab& slab, Groups& groups, int32_t y, int32_t rows) {
  const reference::Window& window = job.parameters->window;
  const View& input = *job.input.view;
  const int32_t top = window.y.source(y, 0);
  const int32_t first = std::max<int32_t>(top, 0);
  const int32_t end =
      std::min(window.y.source(y + rows - 1, window.y.filter - 1) + 1, input.height);
  // A ring may wrap once.
  const int32_t upper = first < end ? adjacent_rows(input, first, end) : 0;
  const int32_t lower = std::min(end - first - upper, input.ring_rows);
  const int8_t* const upper_rows = upper > 0 ? job.input.row(first) : nullptr;
  const int8_t* const lower_rows = job.input.row(0);

  int8_t* const inside =
      groups.spare() + (first - top) * slab.row_bytes() + window.x.padding * kVectorBytes;
  int8_t* const inside_lower = inside + upper * slab.row_bytes();
  const int32_t width = input.width, step = input.pixel_bytes;
  const int32_t gap = slab.row_bytes() - width * kVectorBytes;
  const auto stage = is_aligned(lower_rows, step) ? ocelli_pie_stage : ocelli_pie_stage_unaligned;
  const Groups::Pixels pixels{groups.spare(), job.output.row(y), window.x.output, rows};

  ocelli_pie_fill(groups.spare(), slab.rows_for(rows) * slab.width,
                  job.parameters->input_zero_point);
  while (groups.next()) {
    const int32_t channel = groups.first_channel();
    if (upper > 0) stage(inside, gap, upper_rows + channel, step, width, upper);
    if (lower > 0) stage(inside_lower, gap, lower_rows + channel, step, width, lower);
    groups.make(pixels);
  }
}

}  // namespace

bool accepts_depthwise(const FilterJob& job) {
  const View& input = *job.input.view;
  const Slab slab(job.parameters->window);
  return slab.possible && input.element_bytes == 1 && input.dense_rows() &&
         input.row_bytes == input.width * input.pixel_bytes &&
         Groups::accepts(job, slab.taps(), slab.side * slab.row_bytes());
}

void depthwise(const FilterJob& job) {
  const reference::Window& window = job.parameters->window;
  const Slab slab(window);
  Groups groups(job, slab.taps(), kDepthwiseLoops + slab.side / 2 - 1);
  groups.set_steps(slab, window.x.stride, window.x.output);
  const int32_t most = (groups.spare_bytes() / slab.row_bytes() - slab.side) / slab.stride + 1;
  const int32_t end = job.end / window.x.output;
  for (int32_t y = job.first / window.x.output, rows = 0; y < end; y += rows) {
    rows = std::min(most, adjacent_rows(*job.output.view, y, end));
    make_band(job, slab, groups, y, rows);
  }
}

}  // namespace ocelli::nn::pie

#endif
