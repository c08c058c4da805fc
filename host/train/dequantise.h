// From anyone's .tflite graph to a float network that can be trained.
#pragma once

#include <optional>
#include <vector>

#include "core/vision/spec.h"
#include "host/toolchain/model/graph.h"
#include "host/train/job/network.h"
#include "host/train/job/quantise.h"

namespace ocelli::train {

struct Dequantised {
  Network network;
  std::vector<Quantisation> activations;  // of each layer, in the graph
};

// Takes every operator that a Network has a layer for, unless it depends on one that it has not. So
// a classifier gives its backbone and no outputs. A last softmax is left off.
//
// `preprocessing` is folded into the first convolution. Without it, the input's 8-bit range is
// taken to span the pixels' range, and a float input to go from -1 to 1.
Dequantised dequantise(const Graph& graph, std::optional<Preprocessing> preprocessing = {});

// The preprocessing of every Network.
Preprocessing network_preprocessing();

// Makes a network that expects `preprocessing` take network_preprocessing() instead.
void fold_preprocessing(const Preprocessing& preprocessing, Network& network);

}  // namespace ocelli::train
