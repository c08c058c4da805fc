// From a float network to a standard int8 graph: symmetric weights with a scale for each channel,
// and one scale and zero point for each activation.
#pragma once

#include <span>
#include <vector>

#include "host/toolchain/model/graph.h"
#include "host/train/job/network.h"

namespace ocelli::train {

struct Range {
  float low = 0, high = 0;
};

// real value = scale * (int8 value - zero_point)
struct Quantisation {
  float scale = 1;
  int zero_point = 0;
};

// Takes the range of each layer's result. Layers that only move values about get the same
// quantisation as their inputs, as TensorFlow Lite requires.
std::vector<Quantisation> choose_quantisation(const Network& network, std::vector<Range> ranges);

// With `softmax`, the graph ends in a softmax over each output's channels.
Graph quantise(const Network& network, std::span<const Quantisation> activations, bool softmax);

}  // namespace ocelli::train
