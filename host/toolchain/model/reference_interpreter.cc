#include "host/toolchain/model/reference_interpreter.h"

#include <algorithm>
#include <cstring>

#include "host/base/error.h"
#include "host/toolchain/model/parameters.h"

namespace ocelli {
namespace {

using Bytes = std::vector<uint8_t>;
using enum ElementType;
using enum OpKind;

// Applies `function` to each element. Floats are copied in and out, as they may be unaligned.
template <typename In, typename Out, typename Function>
Bytes map_elements(std::span<const uint8_t> input, Function function) {
  Bytes output(input.size() / sizeof(In) * sizeof(Out));
  for (size_t i = 0; i < input.size() / sizeof(In); ++i) {
    In x;
    std::memcpy(&x, &input[i * sizeof(In)], sizeof(In));
    const auto y = static_cast<Out>(function(x));
    std::memcpy(&output[i * sizeof(Out)], &y, sizeof(Out));
  }
  return output;
}

template <typename Out, typename Parameters, typename Kernel>
Bytes map_8_bit(const Tensor& tensor, std::span<const uint8_t> input, const Parameters& parameters,
                Kernel kernel) {
  const auto function = [&](int32_t x) { return kernel(parameters, x); };
  return tensor.type == kUint8 ? map_elements<uint8_t, Out>(input, function)
                               : map_elements<int8_t, Out>(input, function);
}

bool is_unary(OpKind kind) {
  return kind == kRelu || kind == kRelu6 || kind == kLeakyRelu || kind == kLogistic ||
         kind == kHardSwish || kind == kQuantize || kind == kDequantize;
}

Bytes run_unary(const Graph& graph, const Op& op, std::span<const uint8_t> input) {
  const Tensor& tensor = graph.input(op);
  if (tensor.type == kFloat32) {
    const auto parameters = quantize_parameters(graph, op);
    return map_elements<float, uint8_t>(input, [&](float x) { return quantize(parameters, x); });
  }
  switch (op.kind) {
    case kDequantize:
      return map_8_bit<float>(tensor, input, quantize_parameters(graph, op), reference::dequantize);
    case kLeakyRelu:
      return map_8_bit<int8_t>(tensor, input, leaky_relu_parameters(graph, op),
                               reference::leaky_relu);
    case kLogistic:
      return map_8_bit<int8_t>(tensor, input, logistic_parameters(graph, op), reference::logistic);
    case kHardSwish:
      return map_8_bit<int8_t>(tensor, input, hard_swish_parameters(graph, op),
                               reference::hard_swish);
    default:
      return map_8_bit<uint8_t>(tensor, input, linear_parameters(graph, op), reference::linear);
  }
}

void run_filter(const Graph& graph, const Op& op, const int8_t* input, int8_t* output) {
  const std::vector<nn::Rescale> rescales = channel_rescales(graph, op);
  const reference::Filter filter{
      graph.input(op, 1).values<int8_t>().data(),
      op.inputs.size() > 2 ? graph.input(op, 2).values<int32_t>().data() : nullptr,
      rescales.data()};
  const auto kernel = op.kind == kDepthwiseConv ? reference::depthwise_conv : reference::conv;
  kernel(conv_parameters(graph, op), filter, input, output);
}

void run_arithmetic(const Graph& graph, const Op& op, const std::vector<const int8_t*>& inputs,
                    int8_t* output) {
  const int8_t* input = inputs[0];
  switch (op.kind) {
    case kAdd:
      return add(add_parameters(graph, op), broadcast(graph, op), input, inputs[1], output);
    case kMul:
      return mul(mul_parameters(graph, op), broadcast(graph, op), input, inputs[1], output);
    case kMaxPool:
      return max_pool(pool_parameters(graph, op), input, output);
    case kAveragePool:
      return average_pool(pool_parameters(graph, op), input, output);
    case kMean:
      return mean(mean_parameters(graph, op), input, output);
    case kResizeNearest:
      return resize_nearest(resize_parameters(graph, op), input, output);
    case kSoftmax: {
      const auto parameters = softmax_parameters(graph, op);
      const int size = graph.input(op).shape.back();
      for (int64_t i = 0; i < graph.input(op).elements(); i += size) {
        softmax(parameters, input + i, size, output + i);
      }
      return;
    }
    default:
      return run_filter(graph, op, input, output);
  }
}

}  // namespace

std::vector<Bytes> run_reference_op(const Graph& graph, const Op& op,
                                    const std::vector<std::span<const uint8_t>>& inputs) {
  if (is_unary(op.kind)) return {run_unary(graph, op, inputs.at(0))};

  std::vector<const int8_t*> operands;
  size_t next = 0;
  for (const int index : op.inputs) {
    const Tensor& tensor = graph.tensors[index];
    const std::span<const uint8_t> bytes = tensor.is_constant() ? tensor.data : inputs.at(next++);
    if (bytes.size() != tensor.bytes()) {
      throw Error("tensor '{}' takes {} bytes, not {}", tensor.name, tensor.bytes(), bytes.size());
    }
    operands.push_back(reinterpret_cast<const int8_t*>(bytes.data()));
  }
  const uint8_t fill = op.kind == kPad ? pad_value(graph, op) : 0;
  std::vector<Bytes> outputs(op.outputs.size(), Bytes(graph.output(op).bytes(), fill));
  const auto output = [&](int i) { return reinterpret_cast<int8_t*>(outputs[i].data()); };
  if (is_copy(op.kind)) {
    for (const Copy& part : copies(graph, op)) {
      reference::copy(part.parameters, operands[part.from], output(part.to));
    }
  } else {
    run_arithmetic(graph, op, operands, output(0));
  }
  return outputs;
}

Bytes run_reference(const Graph& graph, std::span<const uint8_t> joined_inputs) {
  const size_t needed = joined_bytes(graph, graph.inputs);
  if (joined_inputs.size() != needed) {
    throw Error("the model takes {} bytes of input, not {}", needed, joined_inputs.size());
  }
  std::vector<Bytes> values(graph.tensors.size());
  for (const int input : graph.inputs) {
    const size_t size = graph.tensors[input].bytes();
    values[input].assign(joined_inputs.begin(), joined_inputs.begin() + size);
    joined_inputs = joined_inputs.subspan(size);
  }
  for (const Op& op : graph.ops) {
    std::vector<std::span<const uint8_t>> inputs;
    for (const int input : op.inputs) {
      if (!graph.tensors[input].is_constant()) inputs.emplace_back(values[input]);
    }
    std::vector<Bytes> outputs = run_reference_op(graph, op, inputs);
    for (size_t i = 0; i < outputs.size(); ++i) values[op.outputs[i]] = std::move(outputs[i]);
  }
  Bytes joined;
  for (const int output : graph.outputs) {
    joined.insert(joined.end(), values[output].begin(), values[output].end());
  }
  return joined;
}

}  // namespace ocelli
