#include "host/train/job/equalise.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocelli::train {
namespace {

// Calls visit(weight, output channel, input channel).
template <typename Visit>
void for_each_weight(Layer& layer, Visit visit) {
  const int size = layer.filter_size(), depth = size / (layer.kernel * layer.kernel);
  for (int c = 0; c < layer.channels; ++c) {
    for (int i = 0; i < size; ++i) {
      visit(layer.weights[c * size + i], c, layer.kind == LayerKind::kDepthwise ? c : i % depth);
    }
  }
}

// Layers that are joined by layers without weights must be enlarged alike. Gives each its set.
std::vector<int> sets_of(const Network& network) {
  std::vector<int> sets(network.layers.size());
  std::iota(sets.begin(), sets.end(), 0);
  for (size_t i = 0; i < sets.size(); ++i) {
    if (network.layers[i].has_weights()) continue;
    for (const int input : network.layers[i].inputs) {
      std::ranges::replace(sets, int{sets[i]}, int{sets[input]});
    }
  }
  return sets;
}

}  // namespace

std::vector<std::vector<float>> equalise(Network& network, Usage& usage, float greatest_factor) {
  const std::vector<int> sets = sets_of(network);
  std::vector<std::vector<float>> by_set, factors;
  for (const Layer& layer : network.layers) by_set.emplace_back(layer.channels, greatest_factor);
  for (int i = 0; i < std::ssize(sets); ++i) {
    const LayerKind kind = network.layers[i].kind;
    std::vector<float>& most = by_set[sets[i]];
    if (i == 0 || network.is_output(i) || kind == LayerKind::kConcat ||
        kind == LayerKind::kSpaceToDepth) {
      std::ranges::fill(most, 1);
    }
    Range whole;
    for (const ChannelUse& use : usage[i]) {
      whole = {std::min(whole.low, use.range.low), std::max(whole.high, use.range.high)};
    }
    for (size_t c = 0; c < std::min(most.size(), usage[i].size()); ++c) {
      const Range& range = usage[i][c].range;
      if (range.low < 0) most[c] = std::min(most[c], whole.low / range.low);
      if (range.high > 0) most[c] = std::min(most[c], whole.high / range.high);
    }
  }

  for (int i = 0; i < std::ssize(sets); ++i) {
    Layer& layer = network.layers[i];
    std::vector<float>& own = factors.emplace_back(by_set[sets[i]]);
    own.resize(layer.channels, 1);
    for (int c = 0; c < layer.channels; ++c) {
      ChannelUse& use = usage[i][c];
      use = {{use.range.low * own[c], use.range.high * own[c]}, use.mean * own[c]};
      if (layer.has_weights()) layer.bias[c] *= own[c];
    }
    if (!layer.has_weights()) continue;
    const std::vector<float>& inputs = factors[layer.inputs[0]];
    for_each_weight(layer,
                    [&](float& weight, int c, int from) { weight *= own[c] / inputs[from]; });
  }
  return factors;
}

void correct_biases(Network& network, const Usage& usage) {
  for (Layer& layer : network.layers) {
    if (!layer.has_weights()) continue;
    std::vector<float> scales(layer.channels, 1e-12F);
    for_each_weight(layer, [&](float weight, int c, int) {
      scales[c] = std::max(scales[c], std::abs(weight) / 127);
    });
    for_each_weight(layer, [&](float weight, int c, int from) {
      const float error = std::round(weight / scales[c]) * scales[c] - weight;
      layer.bias[c] -= error * usage[layer.inputs[0]][from].mean;
    });
  }
}

}  // namespace ocelli::train
