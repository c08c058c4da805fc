#include "host/train/job/prune.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "host/toolchain/compiler/backends/arm_dsp_summary.h"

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
    const int index = static_cast<int>(shapes_.size());
    shapes_.push_back({layer.kind, layer.inputs.empty() ? 0 : layer.inputs[0], index,
                       layer.channels, layer.kernel, layer.stride,
                       1.0 * network.width * network.height / strides[index] / strides[index]});
    if (layer.kind == LayerKind::kConv || layer.kind == LayerKind::kConcat ||
        layer.kind == LayerKind::kSpaceToDepth) {
      continue;
    }
    for (const int input : layer.inputs) {
      const auto [into, from] = std::minmax({shapes_[input].group, shapes_[index].group});
      for (LayerShape& shape : shapes_) shape.group = shape.group == from ? into : shape.group;
    }
  }
}

void Pruner::list_units(const Network& network) {
  const int count = static_cast<int>(shapes_.size());
  std::vector<bool> fixed(count);
  for (int i = 0; i < count; ++i) {
    const Layer& layer = network.layers[i];
    const bool regroups =
        layer.kind == LayerKind::kConcat || layer.kind == LayerKind::kSpaceToDepth;
    if (i == 0 || regroups || network.is_output(i)) fixed[shapes_[i].group] = true;
    if (!regroups) continue;
    for (const int input : layer.inputs) fixed[shapes_[input].group] = true;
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
    LayerShape& shape = shapes_[i];
    if (shape.group == i && !fixed[i]) shape.first_unit = new_units(shape.channels);
    if (!network.layers[i].has_weights()) continue;
    // With no gain and no shift in any layer of its group, a channel is zero throughout.
    for (int c = 0; c < shape.channels && !fixed[shape.group]; ++c) {
      join(layout.gain(i) + c, shapes_[shape.group].first_unit + c);
      join(layout.shift(i) + c, shapes_[shape.group].first_unit + c);
    }
    const int k = shape.kernel, rings = rings_of(k);
    if (shape.kind != LayerKind::kDepthwise || rings == 0) continue;
    shape.first_ring = new_units(rings * shape.channels);
    for (int w = 0; w < shape.channels * k * k; ++w) {
      const int x = w % k, y = w / k % k, ring = std::min({x, y, k - 1 - x, k - 1 - y});
      if (ring >= rings) continue;
      join(layout.first_weight[i] + w, shape.first_ring + ring * shape.channels + w / (k * k));
    }
  }
}

std::vector<int> Pruner::live_channels(int layer) const {
  const LayerShape& first = shapes_[shapes_[layer].group];
  std::vector<int> live;
  for (int c = 0; c < first.channels; ++c) {
    if (first.first_unit < 0 || !pruned_[first.first_unit + c]) live.push_back(c);
  }
  return live;
}

std::vector<int> Pruner::weakest_channels(int layer, std::span<const float> saliency) const {
  std::vector<int> units = live_channels(layer);
  for (int& channel : units) channel += shapes_[shapes_[layer].group].first_unit;
  std::ranges::stable_sort(units, {}, [&](int unit) { return saliency[unit]; });
  units.resize((units.size() - 1) % kChannelStep + 1);
  return units;
}

std::vector<int> Pruner::outer_ring(int layer, int kernel) const {
  const LayerShape& shape = shapes_[layer];
  std::vector<int> units(shape.channels);
  std::iota(units.begin(), units.end(),
            shape.first_ring + (shape.kernel - kernel) / 2 * shape.channels);
  return units;
}

Pruner::Sizes Pruner::sizes() const {
  Sizes sizes;
  for (int i = 0; i < std::ssize(shapes_); ++i) {
    const LayerShape& shape = shapes_[i];
    int kernel = shape.kernel;
    for (int ring = 0; shape.first_ring >= 0 && ring < rings_of(shape.kernel); ++ring) {
      if (pruned_[shape.first_ring + ring * shape.channels]) kernel -= 2;
    }
    sizes.channels.push_back(static_cast<int>(live_channels(i).size()));
    sizes.kernels.push_back(kernel);
  }
  return sizes;
}

Cost Pruner::cost_of(const Sizes& sizes) const {
  using namespace compiler::arm_dsp_summary;
  Cost cost;
  for (size_t i = 1; i < shapes_.size(); ++i) {
    const LayerShape& shape = shapes_[i];
    const double channels = sizes.channels[shape.group], area = sizes.kernels[i] * sizes.kernels[i];
    double cycles = shape.kind == LayerKind::kAdd ? kAddCycles : kCopyCycles;
    if (shape.kind == LayerKind::kConv) {
      const double filter = area * sizes.channels[shapes_[shape.input].group];
      cycles = conv_cycles(filter);
      cost.flash_bytes += channels * channel_bytes(filter);
    } else if (shape.kind == LayerKind::kDepthwise) {
      cycles = depthwise_cycles(area, shape.stride);
      cost.flash_bytes += channels * channel_bytes(area);
    }
    cost.cycles += shape.cells * channels * cycles;
  }
  return cost;
}

Cost Pruner::least_cost() const {
  Sizes least = sizes();
  for (size_t i = 0; i < shapes_.size(); ++i) {
    if (shapes_[i].first_unit >= 0) least.channels[i] = std::min(least.channels[i], kChannelStep);
    if (shapes_[i].first_ring >= 0) least.kernels[i] = kLeastKernel;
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
    for (int i = 0; i < std::ssize(shapes_); ++i) {
      const LayerShape& shape = shapes_[i];
      if (shape.first_unit >= 0 && before.channels[i] > kChannelStep) {
        const std::vector<int> cut = weakest_channels(i, saliency);
        double harm = 0;
        for (const int unit : cut) harm += saliency[unit];
        Sizes after = before;
        after.channels[i] -= static_cast<int>(cut.size());
        consider(after, cut, harm);
      }
      if (shape.first_ring >= 0 && before.kernels[i] > kLeastKernel) {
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
  while (shapes_[shapes_[layer].group].first_unit >= 0 &&
         std::ssize(live_channels(layer)) > std::max(ceiling.channels, kChannelStep)) {
    for (const int unit : weakest_channels(layer, saliency)) pruned_[unit] = 1;
  }
  for (int kernel = sizes().kernels[layer];
       shapes_[layer].first_ring >= 0 && kernel > std::max(ceiling.kernel, kLeastKernel + 1);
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
  for (int i = 1; i < std::ssize(shapes_); ++i) {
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
