#include "host/train/job/prune.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace ocelli::train {
namespace {

int rings_of(int kernel) { return std::max(0, (kernel - kLeastKernel) / 2); }

}  // namespace

Cost estimate_cost(const Network& network) { return Pruner(network).cost(); }

bool within(const Cost& cost, const Cost& budget) {
  return (budget.cycles == 0 || cost.cycles <= budget.cycles) &&
         (budget.flash_bytes == 0 || cost.flash_bytes <= budget.flash_bytes);
}

bool needs_pruning(const Job& job) {
  return !job.ceilings.empty() || !within(estimate_cost(job.network), job.recipe.budget);
}

Pruner::Pruner(const Network& network, std::vector<uint8_t> pruned)
    : parameters_(ParameterLayout(network).size()) {
  find_groups(network);
  list_units(network);
  if (!pruned.empty()) pruned_ = std::move(pruned);
}

void Pruner::find_groups(const Network& network) {
  const std::vector<int> strides = network.strides();
  for (const Layer& layer : network.layers) {
    const int index = static_cast<int>(nodes_.size());
    nodes_.push_back({layer.kind, layer.inputs.empty() ? 0 : layer.inputs[0], index, layer.channels,
                      layer.kernel, layer.stride,
                      1.0 * network.width * network.height / strides[index] / strides[index]});
    if (layer.kind == LayerKind::kConv || layer.kind == LayerKind::kConcat ||
        layer.kind == LayerKind::kSpaceToDepth) {
      continue;
    }
    for (const int input : layer.inputs) {
      const auto [into, from] = std::minmax({nodes_[input].group, nodes_[index].group});
      for (Node& node : nodes_) node.group = node.group == from ? into : node.group;
    }
  }
}

void Pruner::list_units(const Network& network) {
  const int count = static_cast<int>(nodes_.size());
  std::vector<bool> fixed(count);
  for (int i = 0; i < count; ++i) {
    const Layer& layer = network.layers[i];
    const bool regroups =
        layer.kind == LayerKind::kConcat || layer.kind == LayerKind::kSpaceToDepth;
    if (i == 0 || regroups || network.is_output(i)) fixed[nodes_[i].group] = true;
    if (!regroups) continue;
    for (const int input : layer.inputs) fixed[nodes_[input].group] = true;
  }

  const auto new_units = [&](int units) {
    pruned_.resize(pruned_.size() + units);
    return static_cast<int>(pruned_.size()) - units;
  };
  const auto join = [&](int64_t parameter, int unit) {
    members_.push_back(parameter);
    units_.push_back(unit);
  };
  const ParameterLayout layout(network);
  for (int i = 0; i < count; ++i) {
    Node& node = nodes_[i];
    if (node.group == i && !fixed[i]) node.first_unit = new_units(node.channels);
    if (!network.layers[i].has_weights()) continue;
    // With no gain and no shift in any layer of its group, a channel is zero throughout.
    for (int c = 0; c < node.channels && !fixed[node.group]; ++c) {
      join(layout.gain(i) + c, nodes_[node.group].first_unit + c);
      join(layout.shift(i) + c, nodes_[node.group].first_unit + c);
    }
    const int k = node.kernel, rings = rings_of(k);
    if (node.kind != LayerKind::kDepthwise || rings == 0) continue;
    node.first_ring = new_units(rings * node.channels);
    for (int w = 0; w < node.channels * k * k; ++w) {
      const int x = w % k, y = w / k % k, ring = std::min({x, y, k - 1 - x, k - 1 - y});
      if (ring >= rings) continue;
      join(layout.first_weight[i] + w, node.first_ring + ring * node.channels + w / (k * k));
    }
  }
}

std::vector<int> Pruner::live_channels(int layer) const {
  const Node& first = nodes_[nodes_[layer].group];
  std::vector<int> live;
  for (int c = 0; c < first.channels; ++c) {
    if (first.first_unit < 0 || !pruned_[first.first_unit + c]) live.push_back(c);
  }
  return live;
}

std::vector<int> Pruner::weakest_channels(int layer, std::span<const float> saliency) const {
  std::vector<int> units = live_channels(layer);
  for (int& channel : units) channel += nodes_[nodes_[layer].group].first_unit;
  std::ranges::stable_sort(units, {}, [&](int unit) { return saliency[unit]; });
  units.resize((units.size() - 1) % kChannelStep + 1);
  return units;
}

std::vector<int> Pruner::outer_ring(int layer, int kernel) const {
  const Node& node = nodes_[layer];
  std::vector<int> units(node.channels);
  std::iota(units.begin(), units.end(),
            node.first_ring + (node.kernel - kernel) / 2 * node.channels);
  return units;
}

Pruner::Sizes Pruner::sizes() const {
  Sizes sizes;
  for (int i = 0; i < std::ssize(nodes_); ++i) {
    const Node& node = nodes_[i];
    int kernel = node.kernel;
    for (int ring = 0; node.first_ring >= 0 && ring < rings_of(node.kernel); ++ring) {
      if (pruned_[node.first_ring + ring * node.channels]) kernel -= 2;
    }
    sizes.channels.push_back(static_cast<int>(live_channels(i).size()));
    sizes.kernels.push_back(kernel);
  }
  return sizes;
}

Cost Pruner::cost_of(const Sizes& sizes) const {
  Cost cost;
  for (size_t i = 1; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    const double channels = sizes.channels[node.group], area = sizes.kernels[i] * sizes.kernels[i];
    double cycles = node.kind == LayerKind::kAdd ? 12 : 2;  // for one output element
    if (node.kind == LayerKind::kConv) {
      const double filter = area * sizes.channels[nodes_[node.input].group];
      cycles = 8 + 1.05 * filter;
      cost.flash_bytes += channels * (filter + 12);
    } else if (node.kind == LayerKind::kDepthwise) {
      cycles = 13.5 + 0.83 * area + (node.stride > 1 ? 16 : 0);
      cost.flash_bytes += channels * (area + 12);
    }
    cost.cycles += node.cells * channels * cycles;
  }
  return cost;
}

Cost Pruner::least_cost() const {
  Sizes least = sizes();
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (nodes_[i].first_unit >= 0) least.channels[i] = std::min(least.channels[i], kChannelStep);
    if (nodes_[i].first_ring >= 0) least.kernels[i] = kLeastKernel;
  }
  return cost_of(least);
}

void Pruner::prune_to(const Cost& budget, std::span<const float> saliency) {
  for (Cost now = cost(); !within(now, budget); now = cost()) {
    // Cycles and flash each count by how far they still are over the budget.
    const auto weight = [](double value, double limit) {
      return limit > 0 && value > limit ? (value - limit) / (limit * limit) : 0;
    };
    std::vector<int> best;
    double best_ratio = std::numeric_limits<double>::infinity();
    const auto consider = [&](const Sizes& after, const std::vector<int>& cut, double harm) {
      const Cost then = cost_of(after);
      const double saving =
          (now.cycles - then.cycles) * weight(now.cycles, budget.cycles) +
          (now.flash_bytes - then.flash_bytes) * weight(now.flash_bytes, budget.flash_bytes);
      if (saving <= 0 || !(harm / saving < best_ratio)) return;
      best_ratio = harm / saving;
      best = cut;
    };

    const Sizes before = sizes();
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      const Node& node = nodes_[i];
      if (node.first_unit >= 0 && before.channels[i] > kChannelStep) {
        const std::vector<int> cut = weakest_channels(i, saliency);
        double harm = 0;
        for (const int unit : cut) harm += saliency[unit];
        Sizes after = before;
        after.channels[i] -= static_cast<int>(cut.size());
        consider(after, cut, harm);
      }
      if (node.first_ring >= 0 && before.kernels[i] > kLeastKernel) {
        const std::vector<int> cut = outer_ring(i, before.kernels[i]);
        double harm = 0;
        for (const int c : live_channels(i)) harm += saliency[cut[c]];
        Sizes after = before;
        after.kernels[i] -= 2;
        consider(after, cut, harm);
      }
    }
    if (best.empty()) return;
    for (const int unit : best) pruned_[unit] = 1;
  }
}

void Pruner::prune_to(const Ceiling& ceiling, std::span<const float> saliency) {
  const int layer = ceiling.layer;
  while (nodes_[nodes_[layer].group].first_unit >= 0 &&
         std::ssize(live_channels(layer)) > std::max(ceiling.channels, kChannelStep)) {
    for (const int unit : weakest_channels(layer, saliency)) pruned_[unit] = 1;
  }
  for (int kernel = sizes().kernels[layer];
       nodes_[layer].first_ring >= 0 && kernel > std::max(ceiling.kernel, kLeastKernel + 1);
       kernel -= 2) {
    for (const int unit : outer_ring(layer, kernel)) pruned_[unit] = 1;
  }
}

std::vector<float> Pruner::mask() const {
  std::vector<float> mask(parameters_, 1);
  for (size_t i = 0; i < members_.size(); ++i) mask[members_[i]] = pruned_[units_[i]] ? 0 : 1;
  return mask;
}

Network Pruner::compact(Network network) const {
  const Sizes after = sizes();
  for (int i = 1; i < std::ssize(nodes_); ++i) {
    Layer& layer = network.layers[i];
    if (layer.has_weights()) {
      const std::vector<int> sources =
          layer.kind == LayerKind::kConv ? live_channels(layer.inputs[0]) : std::vector<int>{0};
      const int k = layer.kernel, crop = (k - after.kernels[i]) / 2;
      const int depth = layer.filter_size() / (k * k);
      std::vector<float> weights, bias;
      for (const int c : live_channels(i)) {
        bias.push_back(layer.bias[c]);
        for (int y = crop; y < k - crop; ++y) {
          for (int x = crop; x < k - crop; ++x) {
            for (const int s : sources)
              weights.push_back(layer.weights[((c * k + y) * k + x) * depth + s]);
          }
        }
      }
      layer.weights = std::move(weights);
      layer.bias = std::move(bias);
      layer.kernel -= 2 * crop;
      layer.padding -= crop;
    }
    layer.channels = after.channels[i];
  }
  return network;
}

}  // namespace ocelli::train
