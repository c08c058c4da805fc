#include "host/toolchain/model/builder.h"

#include "host/base/error.h"
#include "host/toolchain/model/geometry.h"
#include "host/toolchain/model/validate.h"

namespace ocelli {
namespace {

using enum OpKind;

template <typename T>
std::vector<uint8_t> bytes_of(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const uint8_t*>(values.data());
  return {first, first + values.size() * sizeof(T)};
}

Tensor quantised(Quantization quantization, Shape shape = {},
                 ElementType type = ElementType::kInt8) {
  if (type == ElementType::kFloat32) return {.type = type, .shape = std::move(shape)};
  return {.type = type,
          .shape = std::move(shape),
          .scales = {quantization.scale},
          .zero_point = quantization.zero_point};
}

}  // namespace

Tensor integer_tensor(const std::vector<int32_t>& values) {
  return {.type = ElementType::kInt32,
          .shape = {static_cast<int>(values.size())},
          .data = bytes_of(values)};
}

Tensor bias_tensor(const std::vector<int32_t>& values, const Tensor& input, const Tensor& weights) {
  Tensor bias = integer_tensor(values);
  for (const float scale : weights.scales) bias.scales.push_back(input.scale() * scale);
  return bias;
}

int GraphBuilder::add_tensor(Tensor tensor) {
  tensor.name = fmt::format("t{}", graph_.tensors.size());
  validate_tensor(tensor);
  graph_.tensors.push_back(std::move(tensor));
  return static_cast<int>(graph_.tensors.size()) - 1;
}

int GraphBuilder::append(OpKind kind, std::vector<int> inputs, Op op, Tensor output, int count) {
  op.kind = kind;
  op.inputs = std::move(inputs);
  op.outputs.clear();
  try {
    validate_operands(graph_, op);
    for (int i = 1; i < count; ++i) op.outputs.push_back(add_tensor(output));
    op.outputs.push_back(add_tensor(std::move(output)));
    const Shape inferred = output_shape(graph_, op);
    for (const int index : op.outputs) tensor(index).shape = inferred;
    validate_tensor(graph_.output(op));
  } catch (const Error& error) {
    throw Error("operator {} ({}): {}", graph_.ops.size(), op_name(kind), error.what());
  }
  return graph_.ops.emplace_back(std::move(op)).outputs[0];
}

Quantization GraphBuilder::quantization(int index) const {
  return {graph_.tensors.at(index).scale(), graph_.tensors.at(index).zero_point};
}

int GraphBuilder::input(Shape shape, Quantization quantization, ElementType type) {
  return graph_.inputs.emplace_back(add_tensor(quantised(quantization, std::move(shape), type)));
}

int GraphBuilder::constant(Shape shape, const std::vector<int8_t>& values,
                           Quantization quantization) {
  Tensor made = quantised(quantization, std::move(shape));
  made.data = bytes_of(values);
  return add_tensor(std::move(made));
}

int GraphBuilder::filter_op(OpKind kind, int x, const QuantizedFilter& filter, Quantization output,
                            Op options) {
  const int weights = add_tensor(
      {.shape = filter.shape, .scales = filter.scales, .data = bytes_of(filter.weights)});
  std::vector<int> inputs{x, weights};
  if (!filter.bias.empty())
    inputs.push_back(add_tensor(bias_tensor(filter.bias, tensor(x), tensor(weights))));
  return append(kind, std::move(inputs), std::move(options), quantised(output));
}

int GraphBuilder::conv(int x, const QuantizedFilter& filter, Quantization output, Op options) {
  return filter_op(kConv, x, filter, output, std::move(options));
}

int GraphBuilder::depthwise_conv(int x, const QuantizedFilter& filter, Quantization output,
                                 Op options) {
  return filter_op(kDepthwiseConv, x, filter, output, std::move(options));
}

int GraphBuilder::fully_connected(int x, const QuantizedFilter& filter, Quantization output,
                                  Op options) {
  return filter_op(kFullyConnected, x, filter, output, std::move(options));
}

int GraphBuilder::max_pool(int x, Op options) {
  return append(kMaxPool, {x}, std::move(options), quantised(quantization(x)));
}

int GraphBuilder::average_pool(int x, Op options) {
  return append(kAveragePool, {x}, std::move(options), quantised(quantization(x)));
}

int GraphBuilder::mean(int x, const std::vector<int>& axes, Quantization output, bool keep_dims) {
  return append(kMean, {x, add_tensor(integer_tensor(axes))}, {.keep_dims = keep_dims},
                quantised(output));
}

int GraphBuilder::add(int a, int b, Quantization output, Activation activation) {
  return append(kAdd, {a, b}, {.activation = activation}, quantised(output));
}

int GraphBuilder::mul(int a, int b, Quantization output, Activation activation) {
  return append(kMul, {a, b}, {.activation = activation}, quantised(output));
}

int GraphBuilder::pad_op(std::vector<int> inputs, const std::vector<int>& paddings) {
  Tensor pairs = integer_tensor(paddings);
  pairs.shape = {pairs.shape[0] / 2, 2};
  inputs.insert(inputs.begin() + 1, add_tensor(std::move(pairs)));
  return append(kPad, inputs, {}, quantised(quantization(inputs[0])));
}

int GraphBuilder::pad(int x, const std::vector<int>& paddings) { return pad_op({x}, paddings); }

int GraphBuilder::pad(int x, const std::vector<int>& paddings, int8_t value) {
  return pad_op({x, constant({}, {value}, quantization(x))}, paddings);
}

int GraphBuilder::concatenate(const std::vector<int>& parts, int axis) {
  if (axis < 0) axis += static_cast<int>(shape(parts.at(0)).size());
  return append(kConcatenation, parts, {.axis = axis}, quantised(quantization(parts.at(0))));
}

std::vector<int> GraphBuilder::split(int x, int axis, int parts) {
  Tensor scalar = integer_tensor({axis});
  scalar.shape = {};
  append(kSplit, {add_tensor(std::move(scalar)), x}, {}, quantised(quantization(x)), parts);
  return graph_.ops.back().outputs;
}

int GraphBuilder::strided_slice(int x, const std::vector<int>& begin, const std::vector<int>& end,
                                const std::vector<int>& strides, Op options) {
  std::vector<int> inputs{x};
  for (const auto* list : {&begin, &end, &strides})
    inputs.push_back(add_tensor(integer_tensor(*list)));
  return append(kStridedSlice, std::move(inputs), std::move(options), quantised(quantization(x)));
}

int GraphBuilder::space_to_depth(int x, int block_size) {
  return append(kSpaceToDepth, {x}, {.block_size = block_size}, quantised(quantization(x)));
}

int GraphBuilder::reshape(int x, Shape shape) {
  return append(kReshape, {x}, {}, quantised(quantization(x), std::move(shape)));
}

int GraphBuilder::transpose(int x, const std::vector<int>& permutation) {
  return append(kTranspose, {x, add_tensor(integer_tensor(permutation))}, {},
                quantised(quantization(x)));
}

int GraphBuilder::resize_nearest(int x, int height, int width, Op options) {
  return append(kResizeNearest, {x}, std::move(options),
                quantised(quantization(x), {1, height, width, 1}));
}

int GraphBuilder::activate(OpKind kind, int x, Quantization output, float alpha) {
  return append(kind, {x}, {.alpha = alpha}, quantised(output));
}

int GraphBuilder::logistic(int x) { return append(kLogistic, {x}, {}, quantised(kProbabilities)); }

int GraphBuilder::softmax(int x, float beta) {
  return append(kSoftmax, {x}, {.beta = beta}, quantised(kProbabilities));
}

int GraphBuilder::quantize(int x, Quantization output, ElementType type) {
  return append(kQuantize, {x}, {}, quantised(output, {}, type));
}

int GraphBuilder::dequantize(int x) {
  return append(kDequantize, {x}, {}, {.type = ElementType::kFloat32});
}

Graph GraphBuilder::finish(std::vector<int> outputs) {
  graph_.outputs = std::move(outputs);
  validate(graph_);
  return std::exchange(graph_, {});
}

}  // namespace ocelli
