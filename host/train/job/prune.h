// Spends a budget of Cortex-M4 cycles and flash where it pays. While a network trains, the pruner
// takes away eight channels, or the outer ring of a depthwise kernel, wherever the loss would rise
// least for the cost saved. The rise is estimated as the squared first-order Taylor term (Molchanov
// et al., 2019), with coupled channels taken together (Liu et al., Group Fisher Pruning, 2021).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/train/job/job.h"

namespace ocelli::train {

// A model of the engine that is cheap enough to ask about every candidate cut.
Cost estimate_cost(const Network& network);

constexpr int kChannelStep = 8;  // the engine's kernels are fastest on multiples of this
constexpr int kLeastKernel = 3;

bool within(const Cost& cost, const Cost& budget);

bool needs_pruning(const Job& job);

// A unit is a set of parameters that go together: a channel in all the layers that share it, or one
// ring of one depthwise filter.
class Pruner {
 public:
  // `pruned` is what pruned() gave before, or nothing.
  explicit Pruner(const Network& network, std::vector<uint8_t> pruned = {});

  // Parameter `members()[i]`, as ParameterLayout numbers them, belongs to unit `units()[i]`.
  const std::vector<int64_t>& members() const { return members_; }
  const std::vector<int64_t>& units() const { return units_; }
  const std::vector<uint8_t>& pruned() const { return pruned_; }

  // What the network costs without its pruned units, and with all gone that can go.
  Cost cost() const { return cost_of(sizes()); }
  Cost least_cost() const;

  // `saliency` has a value for each unit. Stops early if nothing more can go.
  void prune_to(const Cost& budget, std::span<const float> saliency);
  void prune_to(const Ceiling& ceiling, std::span<const float> saliency);

  // For each parameter, 0 if it is pruned and 1 if not.
  std::vector<float> mask() const;

  // `network`, of the shape given at first and with the mask applied, without the pruned units.
  Network compact(Network network) const;

 private:
  struct LayerShape {
    LayerKind kind;
    int input, group;  // layers of one group share their channels
    int channels, kernel, stride;
    double cells;
    int first_unit = -1;  // of its group's channels, on the group's first layer, if they may go
    int first_ring = -1;  // rings from the outside in, each with a unit for every channel
  };
  struct Sizes {
    std::vector<int> channels, kernels;  // by group and by layer
  };

  void find_groups(const Network& network);
  void list_units(const Network& network);
  std::vector<int> live_channels(int layer) const;
  // The units that would go next: channels of a group, or the outer ring of a layer's kernel.
  std::vector<int> weakest_channels(int layer, std::span<const float> saliency) const;
  std::vector<int> outer_ring(int layer, int kernel) const;
  Sizes sizes() const;
  Cost cost_of(const Sizes& sizes) const;

  std::vector<LayerShape> shapes_;
  std::vector<int64_t> members_, units_;
  std::vector<uint8_t> pruned_;
  int64_t parameters_;
};

}  // namespace ocelli::train
