// A model as tensors and operators, with TensorFlow Lite's meaning and order of operands.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/nn/tensor_info.h"

namespace ocelli {

using nn::ElementType;
using Shape = std::vector<int>;

struct Tensor {
  std::string name{};
  ElementType type = ElementType::kInt8;
  Shape shape{};
  std::vector<float>
      scales{};  // one, one per output channel (weights, biases), or none (not 8-bit)
  int zero_point = 0;
  std::vector<uint8_t> data{};  // constants only

  bool is_constant() const { return !data.empty(); }
  float scale() const { return scales.empty() ? 0 : scales.front(); }

  int64_t elements() const {
    int64_t count = 1;
    for (const int extent : shape) count *= extent;
    return count;
  }
  size_t bytes() const { return elements() * nn::element_bytes(type); }

  template <typename T>
  std::span<const T> values() const {
    return {reinterpret_cast<const T*>(data.data()), data.size() / sizeof(T)};
  }
};

enum class OpKind {
  kConv,            // input, weights OHWI, optional bias
  kDepthwiseConv,   // input, weights 1HWO, optional bias
  kFullyConnected,  // input, weights OI, optional bias
  kAdd,
  kMul,
  kPad,  // input, paddings [rank, 2], optional value
  kConcatenation,
  kSplit,         // axis, input
  kStridedSlice,  // input, begin, end, strides
  kSpaceToDepth,
  kReshape,        // to the shape of its output
  kTranspose,      // input, permutation
  kResizeNearest,  // to the size of its output
  kMaxPool,
  kAveragePool,
  kMean,  // input, axes
  kRelu,
  kRelu6,
  kLeakyRelu,
  kLogistic,
  kHardSwish,
  kSoftmax,
  kQuantize,
  kDequantize,
};

enum class Padding { kSame, kValid };
enum class Activation { kNone, kRelu, kReluN1To1, kRelu6 };

struct Op {
  OpKind kind = OpKind::kConv;
  std::vector<int> inputs{},
      outputs{};  // indices into Graph::tensors; absent operands are left off

  Activation activation = Activation::kNone;
  Padding padding = Padding::kSame;
  int stride_y = 1, stride_x = 1;
  int dilation_y = 1, dilation_x = 1;
  int filter_height = 1, filter_width = 1;                 // pooling
  int axis = 0;                                            // concatenation; never negative
  int block_size = 1;                                      // space to depth
  float alpha = 0;                                         // leaky ReLU
  float beta = 1;                                          // softmax
  bool keep_dims = false;                                  // mean, fully connected
  bool align_corners = false, half_pixel_centres = false;  // resize
  int begin_mask = 0, end_mask = 0, shrink_mask = 0;       // strided slice
};

struct Graph {
  std::vector<Tensor> tensors;
  std::vector<Op> ops;  // in an order in which they can run
  std::vector<int> inputs, outputs;
  std::map<std::string, std::string> metadata;

  const Tensor& input(const Op& op, size_t i = 0) const { return tensors[op.inputs[i]]; }
  const Tensor& output(const Op& op, size_t i = 0) const { return tensors[op.outputs[i]]; }
};

// TensorFlow Lite's name, such as "CONV_2D".
std::string_view op_name(OpKind kind);
std::string_view type_name(ElementType type);
// Such as "1x96x96x3".
std::string shape_text(const Shape& shape);
// Such as "int8 1x5x5x4, int8 1x5x5x20".
std::string tensors_text(const Graph& graph, std::span<const int> tensors);

// Convolutions and fully connected layers.
bool has_weights(OpKind kind);

// Multiply-accumulates, with taps on the padding counted. Only operators with weights have any.
int64_t macs(const Graph& graph, const Op& op);
int64_t macs(const Graph& graph);

// The size of some tensors laid end to end, such as `graph.inputs`.
size_t joined_bytes(const Graph& graph, std::span<const int> tensors);

}  // namespace ocelli
