// Prepares a float network for int8, by two steps of Nagel et al., Data-Free Quantization (2019),
// here with measured ranges.
#pragma once

#include <vector>

#include "host/train/job/network.h"
#include "host/train/job/quantise.h"

namespace ocelli::train {

// One channel of a layer's result, over a sample of images.
struct ChannelUse {
  Range range;
  float mean = 0;
};
using Usage = std::vector<std::vector<ChannelUse>>;  // by layer

// An activation has one scale, so a channel that uses little of its range gets few of its steps.
// This enlarges such channels and shrinks the weights that read them, which keeps the function.
// `usage` follows. Returns each channel's factor.
std::vector<std::vector<float>> equalise(Network& network, Usage& usage, float greatest_factor);

// Moves each bias by what rounding its filter adds to the result on average.
void correct_biases(Network& network, const Usage& usage);

}  // namespace ocelli::train
