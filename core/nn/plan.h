// A compiled model: a cheap view of read-only bytes that have been checked once.
#pragma once

#include <cstdint>

#include "core/base/span.h"
#include "core/base/status.h"
#include "core/nn/plan_format.h"

namespace ocelli::nn {

class Plan {
 public:
  // `bytes` must be aligned to four bytes and outlive the plan; it may go on past the plan's end.
  // A plan that loads cannot make the engine touch memory outside the plan and its two regions.
  static Status load(Span<const uint8_t> bytes, Plan& plan);

  bool loaded() const { return header_ != nullptr; }

  int input_count() const { return static_cast<int>(inputs().size()); }
  int output_count() const { return static_cast<int>(outputs().size()); }
  const TensorInfo& input(int i) const { return inputs()[i].info; }
  const TensorInfo& output(int i) const { return outputs()[i].info; }

  uint32_t arena_bytes() const { return header_->arena_bytes; }
  uint32_t fast_bytes() const { return header_->fast_bytes; }

  // If so there is no whole input tensor, and rows must come from a RowSource.
  bool streams_input() const { return inputs()[0].buffer.bytes == 0; }

  int layer_count() const { return static_cast<int>(layers().size()); }

  // Bytes that were given to the compiler: the description of a detector.
  Span<const uint8_t> attachment() const { return section<uint8_t>(header_->attachment); }

  // The rest is for the executor.
  const uint8_t* data() const { return reinterpret_cast<const uint8_t*>(header_); }
  Span<const Port> inputs() const { return section<Port>(header_->inputs); }
  Span<const Port> outputs() const { return section<Port>(header_->outputs); }
  Span<const View> views() const { return section<View>(header_->views); }
  Span<const Layer> layers() const { return section<Layer>(header_->layers); }
  Span<const Step> steps() const { return section<Step>(header_->steps); }

  template <typename T>
  Span<const T> section(Section part) const {
    return {reinterpret_cast<const T*>(data() + part.offset), part.bytes / sizeof(T)};
  }

 private:
  bool holds(Section part) const;
  bool holds(const Buffer& buffer) const;
  bool holds(const Port& port) const;
  bool holds(const View& view) const;
  bool keeps_copied_weights(const Step& step) const;
  Status check(const Layer& layer) const;
  Status check() const;

  const PlanHeader* header_ = nullptr;
};

}  // namespace ocelli::nn
