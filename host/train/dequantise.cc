#include "host/train/dequantise.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "host/base/error.h"

namespace ocelli::train {
namespace {

// A constant's real values, with the channels that the scales run over first.
std::vector<float> real_values(const Tensor& tensor, int channels, bool channels_last) {
  const int64_t size = tensor.elements() / channels;
  std::vector<float> values(tensor.elements());
  for (int64_t i = 0; i < tensor.elements(); ++i) {
    const int64_t channel = i / size, stored = channels_last ? i % size * channels + channel : i;
    const float scale = tensor.scales.size() > 1 ? tensor.scales[channel] : tensor.scale();
    switch (tensor.type) {
      case ElementType::kInt8:
        values[i] = scale * (tensor.values<int8_t>()[stored] - tensor.zero_point);
        break;
      case ElementType::kUint8:
        values[i] = scale * (tensor.values<uint8_t>()[stored] - tensor.zero_point);
        break;
      case ElementType::kInt32:
        values[i] = scale * tensor.values<int32_t>()[stored];
        break;
      case ElementType::kFloat32:
        values[i] = tensor.values<float>()[stored];
    }
  }
  return values;
}

// Converters often leave a ReLU to the saturation of the output's range.
Activation activation_of(const Op& op, const Tensor& output) {
  if (op.activation != Activation::kNone || output.zero_point != -128) return op.activation;
  return std::abs(output.scale() * 255 - 6) < 0.05F ? Activation::kRelu6 : Activation::kRelu;
}

class Reader {
 public:
  explicit Reader(const Graph& graph) : graph_(graph) {
    const Tensor& input = graph.tensors[graph.inputs[0]];
    if (graph.inputs.size() != 1 || input.shape.size() != 4 ||
        (input.shape[3] != 3 && input.shape[3] != 1)) {
      throw Error("its input is not one RGB or grey image");
    }
    network().height = input.shape[1];
    network().width = input.shape[2];
    network().layers[0].channels = input.shape[3];
    result_.activations.push_back({input.scale(), input.zero_point});
    values_[graph.inputs[0]] = {0, 0};
  }

  Dequantised read() {
    for (const Op& op : graph_.ops) read(op);
    for (const int output : graph_.outputs) {
      if (values_.contains(output)) network().outputs.push_back(values_[output].layer);
    }
    if (network().outputs.size() != graph_.outputs.size()) network().outputs.clear();
    return std::move(result_);
  }

 private:
  // A tensor, as a layer's result with zeros above it and to its left.
  struct Value {
    int layer, padding;
  };

  Network& network() { return result_.network; }
  const Tensor& operand(const Op& op, int index) const { return graph_.tensors[op.inputs[index]]; }

  void read(const Op& op) {
    const Tensor& output = graph_.tensors[op.outputs[0]];
    if (!values_.contains(op.inputs[0]) || output.shape.size() != 4) return;
    Value value = values_[op.inputs[0]];
    const bool last = std::ranges::count(graph_.outputs, op.outputs[0]) > 0;
    if (op.kind == OpKind::kPad) {
      const auto amounts = operand(op, 1).values<int32_t>();
      if (amounts[2] != amounts[4] || output.shape[3] != operand(op, 0).shape[3]) return;
      value.padding += amounts[2];
    } else if (op.kind == OpKind::kRelu || op.kind == OpKind::kRelu6) {
      if (value.layer == 0) return;
      network().layers[value.layer].activation =
          op.kind == OpKind::kRelu ? Activation::kRelu : Activation::kRelu6;
    } else if (op.kind != OpKind::kQuantize && op.kind != OpKind::kDequantize &&
               (op.kind != OpKind::kSoftmax || !last)) {
      Layer layer;
      layer.inputs = {value.layer};
      layer.channels = output.shape[3];
      if (!describe(op, value.padding, layer)) return;
      value = {static_cast<int>(network().layers.size()), 0};
      network().layers.push_back(std::move(layer));
      result_.activations.push_back({output.scale(), output.zero_point});
    }
    values_[op.outputs[0]] = value;
  }

  // False if no layer does what the operator does.
  bool describe(const Op& op, int padding, Layer& layer) {
    const Tensor &input = operand(op, 0), &output = graph_.tensors[op.outputs[0]];
    switch (op.kind) {
      case OpKind::kConv:
      case OpKind::kDepthwiseConv: {
        const bool depthwise = op.kind == OpKind::kDepthwiseConv;
        const Tensor& weights = operand(op, 1);
        layer.kind = depthwise ? LayerKind::kDepthwise : LayerKind::kConv;
        layer.activation = activation_of(op, output);
        layer.weights = real_values(weights, layer.channels, depthwise);
        layer.bias.resize(layer.channels);
        if (op.inputs.size() > 2) layer.bias = real_values(operand(op, 2), layer.channels, false);
        return weights.shape[3] == input.shape[3] &&
               set_window(op, weights.shape[1], weights.shape[2], padding, layer);
      }
      case OpKind::kMaxPool:
        layer.kind = LayerKind::kMaxPool;
        return set_window(op, op.get<WindowOptions>().filter_height,
                          op.get<WindowOptions>().filter_width, padding, layer);
      case OpKind::kAdd:
      case OpKind::kConcatenation:
        if (op.inputs.size() != 2 || !values_.contains(op.inputs[1])) return false;
        layer.inputs.push_back(values_[op.inputs[1]].layer);
        layer.kind = op.kind == OpKind::kAdd ? LayerKind::kAdd : LayerKind::kConcat;
        if (op.kind == OpKind::kConcatenation) return op.get<AxisOptions>().axis == 3;
        layer.activation = activation_of(op, output);
        return input.shape == operand(op, 1).shape;
      case OpKind::kSpaceToDepth:
        layer.kind = LayerKind::kSpaceToDepth;
        layer.stride = 2;
        return op.get<BlockOptions>().block_size == 2;
      case OpKind::kResizeNearest:
        layer.kind = LayerKind::kUpsample;
        return output.shape[1] == 2 * input.shape[1] && output.shape[2] == 2 * input.shape[2];
      default:
        return false;
    }
  }

  // A layer's window is square, and divides the size by its stride.
  bool set_window(const Op& op, int height, int width, int padding, Layer& layer) {
    const auto o = op.get<WindowOptions>();
    layer.kernel = height;
    layer.stride = o.stride_y;
    layer.padding =
        padding + (o.padding == Padding::kSame ? std::max(0, height - o.stride_y) / 2 : 0);
    const int stride = network().strides()[layer.inputs[0]] * layer.stride;
    return height == width && o.stride_x == o.stride_y && o.dilation_x == 1 && o.dilation_y == 1 &&
           (height % 2 == 1 || layer.padding != height / 2) &&
           graph_.tensors[op.outputs[0]].shape[1] == (network().height + stride - 1) / stride;
  }

  const Graph& graph_;
  Dequantised result_;
  std::map<int, Value> values_;
};

Preprocessing guess_preprocessing(const Tensor& input) {
  if (input.scale() == 0) return network_preprocessing();
  const int black = input.type == ElementType::kInt8 ? -128 : 0;
  const float mean = (input.zero_point - black) / 255.0F, deviation = 1 / (255 * input.scale());
  return {.mean = {mean, mean, mean}, .deviation = {deviation, deviation, deviation}};
}

}  // namespace

Preprocessing network_preprocessing() {
  constexpr float kMid = kMidGrey / 255;
  return {.mean = {kMid, kMid, kMid}, .deviation = {kMid, kMid, kMid}};
}

void fold_preprocessing(const Preprocessing& preprocessing, Network& network) {
  constexpr float kLuma[3] = {0.299F, 0.587F, 0.114F}, kMid = kMidGrey / 255;
  const bool grey = std::exchange(network.layers[0].channels, 3) == 1;
  for (Layer& layer : network.layers) {
    if (std::ranges::count(layer.inputs, 0) == 0) continue;
    if (layer.kind != LayerKind::kConv) throw Error("it does not start with a convolution");
    std::vector<float> weights(layer.weights.size() * (grey ? 3 : 1));
    const size_t filter_size = weights.size() / layer.channels;
    for (size_t i = 0; i < weights.size(); ++i) {
      const size_t c = grey ? 0 : i % 3;
      const float weight = (grey ? layer.weights[i / 3] * kLuma[i % 3] : layer.weights[i]);
      weights[i] = weight * (kMid / preprocessing.deviation[c]);
      layer.bias[i / filter_size] +=
          weight * (kMid - preprocessing.mean[c]) / preprocessing.deviation[c];
    }
    layer.weights = std::move(weights);
  }
}

Dequantised dequantise(const Graph& graph, std::optional<Preprocessing> preprocessing) {
  Dequantised result = Reader(graph).read();
  fold_preprocessing(preprocessing.value_or(guess_preprocessing(graph.tensors[graph.inputs[0]])),
                     result.network);
  return result;
}

}  // namespace ocelli::train
