#include "core/nn/executor.h"

#include "core/base/xtensa.h"
#include "core/nn/layers/layers.h"

namespace ocelli::nn {

Status Executor::init(const Plan& plan, Span<uint8_t> arena, Span<uint8_t> fast) {
  if (!plan.loaded()) return OCELLI_ERROR(kWrongState, "the plan has not been loaded");
  if (arena.size() < plan.arena_bytes())
    return OCELLI_ERROR(kNoRoom, "the arena is too small for the plan");
  if (fast.size() < plan.fast_bytes()) {
    return OCELLI_ERROR(kNoRoom, "the fast region is too small for the plan");
  }
  if ((reinterpret_cast<uintptr_t>(arena.data()) | reinterpret_cast<uintptr_t>(fast.data())) % 4) {
    return OCELLI_ERROR(kInvalidArgument,
                        "the arena and the fast region must be aligned to four bytes");
  }
  *this = {};
  plan_ = plan;
  // The ESP32-S3's kernels are slow on buffers that do not start at a vector. A region's spare
  // bytes have room for the move.
  const auto start_of = [](Span<uint8_t> region) {
    return region.data() + (OCELLI_PIE ? -reinterpret_cast<uintptr_t>(region.data()) % 16 : 0);
  };
  arena_ = start_of(arena);
  fast_ = start_of(fast);
  return {};
}

Span<uint8_t> Executor::find(const Buffer& buffer) const {
  return {Regions{arena_, fast_}.find(plan_, buffer), buffer.bytes};
}

Span<uint8_t> Executor::input(int i) const { return find(plan_.inputs()[i].buffer); }

Span<const uint8_t> Executor::output(int i) const { return find(plan_.outputs()[i].buffer); }

void Executor::start(RowSource source) {
  source_ = source;
  rows_to_fetch_ = source.fill != nullptr && !plan_.streams_input() ? plan_.input(0).height : 0;
  step_ = plan_.steps().begin();
  end_ = plan_.steps().end();
  pixels_done_ = 0;
}

bool Executor::step() {
  if (rows_to_fetch_ > 0) {
    const TensorInfo& tensor = plan_.input(0);
    const int32_t row = tensor.height - rows_to_fetch_--;
    source_.fill(source_.context, row, &input(0)[row * tensor.row_bytes()]);
    return true;
  }
  if (step_ == end_) return false;

  const Layer& layer = plan_.layers()[step_->layer];
  Task task(plan_, layer, {arena_, fast_});
  const int32_t width = task.output.view->width;
  const int32_t left = step_->rows * width - pixels_done_;
  task.first = step_->first_row * width + pixels_done_;
  task.end = task.first + std::min(left, layer.pixels_per_call);
  if (layer.kind != LayerKind::kInput) {
    nn::run(task);
  } else if (source_.fill != nullptr) {
    for (int32_t row = task.first_row(); row < task.end_row(); ++row) {
      source_.fill(source_.context, row, task.output.row(row));
    }
  }

  if (left > layer.pixels_per_call) {
    pixels_done_ += layer.pixels_per_call;
    return true;
  }
  pixels_done_ = 0;
  return ++step_ != end_;
}

int Executor::next_layer() const { return step_ == end_ ? 0 : step_->layer; }

void Executor::run(RowSource source) {
  start(source);
  while (step()) {
  }
}

}  // namespace ocelli::nn
