// The weights of a convolution, in the one form that back ends pack from.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/nn/plan_format.h"
#include "host/toolchain/model/graph.h"

namespace ocelli::compiler {

struct Filter {
  struct Range {
    int64_t low, high;
  };

  nn::FilterParameters parameters{};
  int taps = 0;                 // weights in each output channel
  std::vector<int8_t> weights;  // by output channel, then row, column and input channel
  std::vector<int32_t> bias;
  std::vector<nn::Rescale> rescales;

  const nn::reference::Window& window() const { return parameters.window; }
  int channels() const { return window().output_channels; }
  std::span<const int8_t> weights_of(int channel) const {
    return std::span(weights).subspan(static_cast<size_t>(channel) * taps, taps);
  }

  // The bias for a kernel that multiplies weights by (input + input_offset), and not by (input -
  // zero point). It wraps as accumulators do.
  int32_t bias_for(int channel, int input_offset) const;

  // Of the channel's accumulator, bias included, over all inputs.
  Range range(int channel) const;

  // Whether nothing wraps on the way to the result, which then never falls as the sum rises.
  bool is_monotonic(int channel) const;

  // Whether every negative accumulator gives -128, so that it does not matter how those round.
  bool rectified() const { return parameters.output_zero_point == INT8_MIN; }

  // The channel's output for an accumulator.
  int8_t result(int channel, int32_t accumulator) const;
};

// A channel with a constant output, as pruned ones have, often comes with an extreme bias or scale.
// It gets zero weights and ordinary constants that give the same byte.
Filter make_filter(const Graph& graph, const Op& op);

}  // namespace ocelli::compiler
