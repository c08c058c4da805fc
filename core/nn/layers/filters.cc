// Convolutions. A dense one is a matrix product, on gathered windows unless it is 1x1.
#include <iterator>

#include "core/base/bytes.h"
#include "core/nn/layers/layers.h"

namespace ocelli::nn {
namespace {

FilterJob job_of(const Task& task) {
  return {task.weights_copy() != nullptr ? &task.parameters<CopiedFilterParameters>()->filter
                                         : task.parameters<FilterParameters>(),
          task.plan.section<uint8_t>(task.layer.weights),
          task.scratch,
          task.input,
          task.output,
          task.first,
          task.end,
          task.first};
}

// The same with the weights that the kernel is to read. Checks always look at those in the plan.
FilterJob job_to_run(const Task& task) {
  FilterJob job = job_of(task);
  if (const Buffer* const copy = task.weights_copy()) {
    uint8_t* const to = task.memory.find(task.plan, *copy);
    if (task.first == 0) {
      copy_bytes(reinterpret_cast<int8_t*>(to), reinterpret_cast<const int8_t*>(job.weights.data()),
                 copy->bytes);
    }
    job.weights = {to, copy->bytes};
  }
  return job;
}

bool has_zero_points(const FilterParameters* p) {
  return p != nullptr && is_zero_point(p->input_zero_point) && is_zero_point(p->output_zero_point);
}

// The gathered windows, as an image one pixel high.
View patch_view(const FilterParameters& p) {
  const int32_t bytes = p.patches * p.patch_bytes();
  return {{Region::kArena, 0, static_cast<uint32_t>(bytes)},
          1,
          p.patches,
          p.depth(),
          1,
          bytes,
          p.patch_bytes(),
          1,
          1,
          0,
          -1};
}

// Copies one row of taps of one window, where that is not simply a run of the input.
void gather_taps(const FilterParameters& p, const int8_t* row, int32_t x, int8_t* to) {
  const reference::WindowAxis across = p.window.x;
  const int32_t channels = p.window.input_channels;
  const int32_t zero = p.input_zero_point;
  const Taps taps = taps_inside(across, x);
  const int32_t adjacent = across.dilation == 1 ? taps.count() : 1;
  fill_loosely(to, zero, taps.first * channels);
  for (int32_t tap = taps.first; tap < taps.end; tap += adjacent) {
    copy_loosely(to + tap * channels, row + across.source(x, tap) * channels, adjacent * channels);
  }
  fill_loosely(to + taps.end * channels, zero, (across.filter - taps.end) * channels);
}

// The same row of taps of neighbouring windows.
struct Runs {
  int32_t count, bytes, from_step, to_step;
};

// Each run is `Words` words, or any length if that is 0. The first layer of most networks is all
// short runs.
template <int Words>
void copy_runs(const Runs& all, const int8_t* from, int8_t* to) {
  const Runs runs = all;
#pragma GCC unroll 1
  for (int32_t i = runs.count; i > 0; --i, from += runs.from_step, to += runs.to_step) {
    if constexpr (Words > 0) {
      copy_words<Words>(to, from);
    } else if constexpr (sizeof(Word) == sizeof(Chunk) && kMicrocontroller) {
      copy_loosely(to, from, runs.bytes);
    } else {
      copy_bytes(to, from, runs.bytes);
    }
  }
}

constexpr decltype(&copy_runs<0>) kCopyRuns[] = {copy_runs<0>, copy_runs<1>, copy_runs<2>,
                                                 copy_runs<3>};

// Copies the windows of outputs [x, end) of row y. A copy may run on into the next row of taps,
// which is written later.
void gather_patches(const FilterParameters& p, Image input, int32_t y, int32_t x, int32_t end,
                    int8_t* patches) {
  const reference::WindowAxis& across = p.window.x;
  const int32_t channels = p.window.input_channels;
  // Outputs whose windows lie wholly inside the row.
  int32_t inner = x, inner_end = across.dilation == 1 ? end : x;
  while (inner < inner_end && across.source(inner, 0) < 0) ++inner;
  while (inner < inner_end && across.source(inner_end - 1, across.filter) > across.input) {
    --inner_end;
  }
  const Runs runs{inner_end - inner, across.filter * channels, across.stride * channels,
                  p.patch_bytes()};
  const size_t words = (runs.bytes + sizeof(Word) - 1) / sizeof(Word);
  const auto copy = kCopyRuns[words < std::size(kCopyRuns) ? words : 0];

  const Taps rows = taps_inside(p.window.y, y);
  for (int32_t tap = 0; tap < p.window.y.filter; ++tap, patches += runs.bytes) {
    const auto patch = [&](int32_t at) { return patches + (at - x) * runs.to_step; };
    if (tap < rows.first || tap >= rows.end) {
      for (int32_t at = x; at < end; ++at) fill_loosely(patch(at), p.input_zero_point, runs.bytes);
      continue;
    }
    const int8_t* const row = input.row(p.window.y.source(y, tap));
    for (int32_t at = x; at < inner; ++at) gather_taps(p, row, at, patch(at));
    if (runs.count > 0) copy(runs, row + across.source(inner, 0) * channels, patch(inner));
    for (int32_t at = inner_end; at < end; ++at) gather_taps(p, row, at, patch(at));
  }
}

}  // namespace

bool check_conv(const Task& task) {
  FilterJob job = job_of(task);
  const FilterParameters* p = job.parameters;
  if (!has_zero_points(p) || !fits(p->window, task)) return false;
  if (p->patches == 0) {
    return (task.kernels.matmul_reads_windows || is_pixel_for_pixel(job)) &&
           task.kernels.accepts_matmul(job);
  }
  if (p->patches < 0 || p->patch_area() > task.scratch.size()) return false;
  const View patches = patch_view(*p);
  job.input.view = &patches;
  job.scratch = {nullptr, static_cast<size_t>(task.scratch.size() - p->patch_area())};
  return task.kernels.accepts_matmul(job);
}

void run_conv(const Task& task) {
  FilterJob job = job_to_run(task);
  const FilterParameters& p = *job.parameters;
  if (p.patches == 0) return task.kernels.matmul(job);

  const View patches = patch_view(p);
  job.input = {&patches, reinterpret_cast<int8_t*>(task.scratch.data())};
  job.input_first = 0;
  job.scratch = task.scratch.subspan(p.patch_area());
  const int32_t width = p.window.x.output;
  for (; job.first < task.end; job.first = job.end) {
    job.end = std::min(job.first + p.patches, task.end);
    for (int32_t pixel = job.first; pixel < job.end;) {
      const int32_t x = pixel % width;
      const int32_t count = std::min(width - x, job.end - pixel);
      gather_patches(p, task.input, pixel / width, x, x + count,
                     job.input.memory + (pixel - job.first) * p.patch_bytes());
      pixel += count;
    }
    task.kernels.matmul(job);
  }
}

bool check_stage(const Task& task) {
  const FilterJob job = job_of(task);
  return has_zero_points(job.parameters) && same_shape(*task.input.view, *task.output.view) &&
         task.kernels.accepts_stage(job);
}

void run_stage(const Task& task) { task.kernels.stage(job_of(task)); }

bool check_depthwise(const Task& task) {
  const FilterJob job = job_of(task);
  return has_zero_points(job.parameters) && fits(job.parameters->window, task) &&
         task.input.view->channels == task.output.view->channels &&
         task.kernels.accepts_depthwise(job);
}

void run_depthwise(const Task& task) { task.kernels.depthwise(job_to_run(task)); }

}  // namespace ocelli::nn
