#include "host/train/job/quantise.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>

namespace ocelli::train {
namespace {

bool only_moves_values(const Layer& layer) {
  return layer.kind != LayerKind::kInput && layer.kind != LayerKind::kAdd && !layer.has_weights();
}

class Writer {
 public:
  Writer(const Network& network, std::span<const Quantisation> activations)
      : network_(network), strides_(network.strides()) {
    // Layer i gives tensor i.
    for (size_t i = 0; i < network.layers.size(); ++i) {
      const std::vector<int> shape = {1, network.height / strides_[i], network.width / strides_[i],
                                      network.layers[i].channels};
      activation(i == 0 ? "image" : "layer" + std::to_string(i), shape, activations[i]);
    }
  }

  Graph write(bool softmax) {
    for (int i = 1; i < std::ssize(network_.layers); ++i) write_layer(i);
    graph_.inputs = {0};
    graph_.outputs = network_.outputs;
    for (int& output : graph_.outputs) {
      if (!softmax) continue;
      const int logits = output;
      output = activation("probabilities", graph_.tensors[logits].shape, {1 / 256.0F, -128});
      graph_.ops.push_back({.kind = OpKind::kSoftmax, .inputs = {logits}, .outputs = {output}});
    }
    return std::move(graph_);
  }

 private:
  int activation(std::string name, std::vector<int> shape, Quantisation q) {
    graph_.tensors.push_back(
        {std::move(name), ElementType::kInt8, std::move(shape), {q.scale}, q.zero_point, {}});
    return static_cast<int>(graph_.tensors.size()) - 1;
  }

  template <typename T>
  int constant(std::string name, std::vector<int> shape, const std::vector<T>& values,
               std::vector<float> scales = {}) {
    std::vector<uint8_t> data(values.size() * sizeof(T));
    std::memcpy(data.data(), values.data(), data.size());
    graph_.tensors.push_back({std::move(name),
                              sizeof(T) == 1 ? ElementType::kInt8 : ElementType::kInt32,
                              std::move(shape), std::move(scales), 0, std::move(data)});
    return static_cast<int>(graph_.tensors.size()) - 1;
  }

  void write_layer(int index) {
    const Layer& layer = network_.layers[index];
    const std::string name = graph_.tensors[index].name;
    Op op{.inputs = layer.inputs, .outputs = {index}, .activation = layer.activation};
    switch (layer.kind) {
      case LayerKind::kConv:
      case LayerKind::kDepthwise:
        op.kind = layer.kind == LayerKind::kConv ? OpKind::kConv : OpKind::kDepthwiseConv;
        set_window(layer, name, op);
        add_weights(layer, name, op);
        break;
      case LayerKind::kMaxPool:
        op.kind = OpKind::kMaxPool;
        set_window(layer, name, op);
        break;
      case LayerKind::kConcat:
        op.kind = OpKind::kConcatenation;
        op.options = AxisOptions{3};
        break;
      case LayerKind::kSpaceToDepth:
        op.kind = OpKind::kSpaceToDepth;
        op.options = BlockOptions{2};
        break;
      case LayerKind::kUpsample:
        op.kind = OpKind::kResizeNearest;
        break;
      case LayerKind::kAdd:
      case LayerKind::kInput:
        op.kind = OpKind::kAdd;
    }
    graph_.ops.push_back(std::move(op));
  }

  // SAME padding puts the odd pixel at the far side. Weights trained otherwise need a PAD.
  void set_window(const Layer& layer, const std::string& name, Op& op) {
    auto& window = op.options.emplace<WindowOptions>();
    window.stride_y = window.stride_x = layer.stride;
    window.filter_height = window.filter_width = layer.kernel;
    const int total = std::max(0, layer.kernel - layer.stride);
    if (layer.padding == total / 2) return;
    const int before = layer.padding, after = std::max(0, total - before);
    const Tensor input = graph_.tensors[op.inputs[0]];
    const int amounts =
        constant<int32_t>(name + "/padding", {4, 2}, {0, 0, before, after, before, after, 0, 0});
    const int padded = activation(
        name + "/padded",
        {1, input.shape[1] + before + after, input.shape[2] + before + after, input.shape[3]},
        {input.scale(), input.zero_point});
    graph_.ops.push_back(
        {.kind = OpKind::kPad, .inputs = {op.inputs[0], amounts}, .outputs = {padded}});
    op.inputs[0] = padded;
    window.padding = Padding::kValid;
  }

  void add_weights(const Layer& layer, const std::string& name, Op& op) {
    const bool depthwise = layer.kind == LayerKind::kDepthwise;
    const int size = layer.filter_size(), channels = layer.channels, k = layer.kernel;
    const float input_scale = graph_.tensors[op.inputs[0]].scale();
    const float output_scale = graph_.tensors[op.outputs[0]].scale();
    std::vector<int8_t> weights(layer.weights.size());
    std::vector<int32_t> bias;
    std::vector<float> scales, bias_scales;
    for (int c = 0; c < channels; ++c) {
      const std::span filter(&layer.weights[static_cast<size_t>(c) * size], size);
      // A dead filter's scale is raised until its bias and multiplier are in easy range.
      float scale = std::max(std::abs(layer.bias[c]), output_scale) / input_scale / (1 << 22);
      for (const float weight : filter) scale = std::max(scale, std::abs(weight) / 127);
      for (int i = 0; i < size; ++i) {
        weights[depthwise ? i * channels + c : c * size + i] = std::lround(filter[i] / scale);
      }
      scales.push_back(scale);
      bias_scales.push_back(scale * input_scale);
      bias.push_back(std::lround(layer.bias[c] / bias_scales.back()));
    }
    op.inputs.push_back(constant(
        name + "/weights",
        depthwise ? std::vector{1, k, k, channels} : std::vector{channels, k, k, size / (k * k)},
        weights, scales));
    op.inputs.push_back(constant(name + "/bias", {channels}, bias, bias_scales));
  }

  const Network& network_;
  std::vector<int> strides_;
  Graph graph_;
};

}  // namespace

std::vector<Quantisation> choose_quantisation(const Network& network, std::vector<Range> ranges) {
  ranges[0] = {-1, 127 / kMidGrey};
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = 0; i < ranges.size(); ++i) {
      if (!only_moves_values(network.layers[i])) continue;
      for (const int input : network.layers[i].inputs) {
        Range &a = ranges[i], &b = ranges[input];
        changed |= a.low != b.low || a.high != b.high;
        a = b = {std::min(a.low, b.low), std::max(a.high, b.high)};
      }
    }
  }
  std::vector<Quantisation> result;
  for (const Range& range : ranges) {
    const float low = std::min(range.low, 0.0F), high = std::max(range.high, 1e-3F);
    const float scale = (high - low) / 255;
    result.push_back({scale, static_cast<int>(std::lround(-low / scale)) - 128});
  }
  return result;
}

Graph quantise(const Network& network, std::span<const Quantisation> activations, bool softmax) {
  return Writer(network, activations).write(softmax);
}

}  // namespace ocelli::train
