#include "host/train/cpu/pass.h"

#include <algorithm>
#include <cmath>

namespace ocelli::train::cpu {
namespace {

// The rows of a node's table.
enum Figure { kCentre, kGain, kShift, kSlope, kOffset, kMean, kInverseDeviation, kFigures };

int thread_count() {
  int count = 0;
#pragma omp parallel reduction(+ : count)
  ++count;
  return count;
}

template <typename Work>
void in_parts(int parts, Work work) {
#pragma omp parallel for
  for (int i = 0; i < parts; ++i) {
    Part part(i, parts);
    work(part);
  }
}

}  // namespace

// Calls visit(index in NHWC, index in the map).
template <typename Visit>
void Pass::for_each_value(const Map& map, Visit visit) const {
  const int64_t lanes = kernels_.lanes, area = map.height * map.width, channels = map.channels;
  const int64_t plane = map.pixels * lanes;
  for (int64_t group = 0; group < map.groups; ++group) {
    for (int64_t pixel = 0; pixel < area; ++pixel) {
      for (int64_t c = 0; c < channels; ++c) {
        const int64_t dense = (group * lanes * area + pixel) * channels + c,
                      own = c * plane + (group * area + pixel) * lanes;
        for (int64_t lane = 0; lane < lanes; ++lane)
          visit(dense + lane * area * channels, own + lane);
      }
    }
  }
}

const Kernels* Pass::kernels_for(const Network& network, int images) {
  for (const Layer& layer : network.layers) {
    if (layer.kind == LayerKind::kDepthwise && layer.stride > 2) return nullptr;
  }

  for (const Kernels* kernels : supported_kernels()) {
    if (images % kernels->lanes == 0) return kernels;
  }
  return nullptr;
}

Pass::Pass(const Kernels& kernels, const Network& network, const float* parameters,
           float* statistics, const Input& input, const Options& options)
    : kernels_(kernels), parameters_(parameters), layout_(network), parts_(thread_count()) {
  add_nodes(network, input, options);

  const Map& image = nodes_[0].map;
  start(nodes_[0]);
  const auto pixels = allocate<float>(image.channels * image.pixels * kernels_.lanes);
  for_each_value(image, [&](int64_t dense, int64_t own) { pixels[own] = input.pixels[dense]; });
  kernels_.write(image, pixels.get());

  for (Node& node : std::span(nodes_).subspan(1)) {
    start(node);
    if (node.layer) {
      std::copy_n(statistics + layout_.first_channel[node.layer], node.map.channels,
                  node.table.begin());
    }
    in_parts(parts_, [&](Part& part) { kernels_.forward(node.step, part); });
    if (node.layer) fit_norm(node, statistics);
    node.sums.reset();
    // What is freed at once is used again while it is still in the cache.
    for (const int index : node.inputs) {
      Node& source = nodes_[index];
      if (!node.learns && !source.wants_gradient && --source.readers == 0) source.z.reset();
    }
  }
}

void Pass::add_nodes(const Network& network, const Input& input, const Options& options) {
  nodes_.reserve(2 * network.layers.size());  // steps point at maps
  Map& image = add_node({}, {}, network.layers[0].channels, Activation::kNone).map;
  image.groups = input.images / kernels_.lanes;
  image.height = input.height;
  image.width = input.width;

  std::vector<int> node_of = {0};
  for (int i = 1; i < std::ssize(network.layers); ++i) {
    const Layer& layer = network.layers[i];
    std::vector<int> inputs = layer.inputs;
    for (int& source : inputs) source = node_of[source];
    Step step{layer.kind, layer.kernel, layer.stride, layer.padding};
    if (layer.kind == LayerKind::kSpaceToDepth) step = {layer.kind, 2, 2};
    if (layer.kind == LayerKind::kConv && layer.kernel * layer.stride > 1) {
      step.kind = LayerKind::kSpaceToDepth;
      add_node(step, inputs, layer.filter_size(), Activation::kNone);
      inputs = {static_cast<int>(nodes_.size()) - 1};
      step = {LayerKind::kConv};
    }
    node_of.push_back(static_cast<int>(nodes_.size()));
    Node& node = add_node(step, inputs, layer.channels, layer.activation);
    if (!layer.has_weights()) continue;
    node.layer = i;
    node.step.weights = parameters_ + layout_.first_weight[i];
    node.learns = node.wants_gradient = i >= options.first_trained;
    node.by_batch = options.by_batch && node.learns && !network.is_output(i);
  }
  for (const int output : network.outputs) {
    outputs_.push_back(node_of[output]);
    ++nodes_[outputs_.back()].readers;
  }
}

Pass::Node& Pass::add_node(const Step& step, std::vector<int> inputs, int channels,
                           Activation activation) {
  Node& node = nodes_.emplace_back();
  node.step = step;
  node.step.output = &node.map;
  node.inputs = std::move(inputs);
  Map& map = node.map;
  map.channels = channels;
  std::tie(map.low, map.high) = bounds_of(activation);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    Node& source = nodes_[node.inputs[i]];
    ++source.readers;
    node.wants_gradient |= source.wants_gradient;
    node.step.inputs[i] = &source.map;
    const int enlargement = step.kind == LayerKind::kUpsample ? 2 : 1;
    map.groups = source.map.groups;
    map.height = source.map.height * enlargement / step.stride;
    map.width = source.map.width * enlargement / step.stride;
  }
  return node;
}

void Pass::start(Node& node) {
  Map& map = node.map;
  map.pixels = int64_t{map.groups} * map.height * map.width;
  node.z = allocate<uint16_t>(map.channels * map.pixels * kernels_.lanes);
  map.z = node.z.get();
  node.table.resize(kFigures * map.channels);
  const auto row = [&](Figure figure) { return &node.table[figure * map.channels]; };
  std::fill_n(row(kGain), map.channels, 1);
  map.centre = row(kCentre);
  map.gain = row(kGain);
  map.shift = row(kShift);
  map.slope = row(kSlope);
  map.offset = row(kOffset);
  clear_sums(node);
}

void Pass::clear_sums(Node& node) const {
  const size_t count = size_t{2} * parts_ * node.map.channels * kernels_.lanes;
  node.sums = allocate<float>(count);
  node.map.sums = node.sums.get();
  std::fill_n(node.map.sums, count, 0);
}

std::pair<double, double> Pass::sums_of(const Node& node, int channel) const {
  const int lanes = kernels_.lanes;
  double first = 0, second = 0;
  for (int part = 0; part < parts_; ++part) {
    const float* sums = &node.sums[(part * node.map.channels + channel) * 2 * lanes];
    for (int i = 0; i < lanes; ++i) {
      first += sums[i];
      second += sums[lanes + i];
    }
  }
  return {first, second};
}

// z is centred on the running mean, so that bfloat16 spends its few digits on what varies.
void Pass::fit_norm(Node& node, float* statistics) const {
  const int channels = node.map.channels;
  const auto count = static_cast<double>(node.map.pixels * kernels_.lanes);
  float* const means = statistics + layout_.first_channel[node.layer];
  float* const variances = means + layout_.channels;
  for (int c = 0; c < channels; ++c) {
    const auto figure = [&](Figure row) -> float& { return node.table[row * channels + c]; };
    double variance = variances[c];
    if (node.by_batch) {
      const auto [sum, squares] = sums_of(node, c);
      const double mean = figure(kMean) = sum / count;
      variance = std::max(squares / count - mean * mean, 0.0);
      means[c] += kNormMomentum * mean;
      variances[c] += kNormMomentum * (variance * count / (count - 1) - variances[c]);
    }
    figure(kInverseDeviation) = 1 / std::sqrt(variance + kNormEpsilon);
    figure(kGain) = parameters_[layout_.gain(node.layer) + c] * figure(kInverseDeviation);
    figure(kShift) = parameters_[layout_.shift(node.layer) + c] - figure(kGain) * figure(kMean);
  }
}

void Pass::read_output(int output, float* values) const {
  const Map& map = output_shape(output);
  const auto results = allocate<float>(map.channels * map.pixels * kernels_.lanes);
  kernels_.read(map, results.get());
  for_each_value(map, [&](int64_t dense, int64_t own) { values[dense] = results[own]; });
}

void Pass::open_gradient(Node& node) const {
  node.map.has_g = node.g != nullptr;
  if (node.g || !node.wants_gradient) return;
  node.g = allocate<uint16_t>(node.map.channels * node.map.pixels * kernels_.lanes);
  node.map.g = node.g.get();
  clear_sums(node);
}

void Pass::norm_backward(Node& node, float* gradient) const {
  const int channels = node.map.channels;
  const auto count = static_cast<double>(node.map.pixels * kernels_.lanes);
  for (int c = 0; c < channels; ++c) {
    const auto figure = [&](Figure row) -> float& { return node.table[row * channels + c]; };
    const auto [by_shift, products] = sums_of(node, c);
    const double by_gain = (products - figure(kMean) * by_shift) * figure(kInverseDeviation);
    gradient[layout_.gain(node.layer) + c] += by_gain;
    gradient[layout_.shift(node.layer) + c] += by_shift;
    if (!node.by_batch) continue;
    figure(kSlope) = -figure(kGain) * by_gain * figure(kInverseDeviation) / count;
    figure(kOffset) = -figure(kGain) * by_shift / count - figure(kSlope) * figure(kMean);
  }
}

void Pass::backward(std::span<const float* const> output_gradients, float* gradient) {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    Node& node = nodes_[outputs_[i]];
    open_gradient(node);
    if (!node.g) continue;
    const auto values = allocate<float>(node.map.channels * node.map.pixels * kernels_.lanes);
    for_each_value(node.map,
                   [&](int64_t dense, int64_t own) { values[own] = output_gradients[i][dense]; });
    kernels_.write_gradient(node.map, values.get());
  }

  for (; nodes_.size() > 1; nodes_.pop_back()) {
    Node& node = nodes_.back();
    if (!node.g) continue;
    if (node.learns) norm_backward(node, gradient);
    // Each part but the first has its own copy of the weights' gradient.
    const int64_t weights = node.learns ? layout_.weight_count(node.layer) : 0;
    float* const total = gradient + layout_.first_weight[node.layer];
    std::vector<float> copies((parts_ - 1) * weights);
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      Node& source = nodes_[node.inputs[i]];
      open_gradient(source);
      if (!node.learns && !source.g) continue;
      in_parts(parts_, [&](Part& part) {
        float* const own = part.index == 0 ? total : copies.data() + (part.index - 1) * weights;
        kernels_.backward(node.step, i, own, part);
      });
    }
    for (int part = 1; part < parts_; ++part) {
      for (int64_t i = 0; i < weights; ++i) total[i] += copies[(part - 1) * weights + i];
    }
  }
}

}  // namespace ocelli::train::cpu
