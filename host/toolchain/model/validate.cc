#include "host/toolchain/model/validate.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "host/base/error.h"
#include "host/toolchain/model/operators.h"
#include "host/toolchain/model/parameters.h"

namespace ocelli {
namespace {

using enum ElementType;
using enum OpKind;

bool is_8_bit(const Tensor& tensor) { return tensor.type == kInt8 || tensor.type == kUint8; }

const Tensor& tensor_at(const Graph& graph, int index) {
  if (index < 0 || index >= std::ssize(graph.tensors)) {
    throw Error("tensor {} does not exist", index);
  }
  return graph.tensors[index];
}

void require_type(const Tensor& tensor, ElementType type) {
  if (tensor.type == type) return;
  throw Error("tensor '{}' is {}, not {}; convert the model with full int8 quantisation",
              tensor.name, type_name(tensor.type), type_name(type));
}

void require_one_scale(const Tensor& tensor) {
  if (is_8_bit(tensor) && (tensor.scales.size() != 1 || !std::isnormal(tensor.scale()))) {
    throw Error("tensor '{}' needs one scale above zero; quantise activations per tensor",
                tensor.name);
  }
}

void validate_operand(const Tensor& tensor, char letter) {
  const bool constant = letter == 'w' || letter == 'i';
  if (letter != 'x') require_type(tensor, letter == 'i' ? kInt32 : kInt8);
  if (letter != 'e' && tensor.is_constant() != constant) {
    throw Error(
        "tensor '{}' must {}be a constant; export the model with fixed shapes and its "
        "constants folded",
        tensor.name, constant ? "" : "not ");
  }
  if (!constant) require_one_scale(tensor);
}

void validate_filter(const Graph& graph, const Op& op) {
  const Tensor& weights = graph.input(op, 1);
  const int channels = graph.output(op).shape.back();
  if (weights.zero_point != 0) {
    throw Error("its weights have zero point {}; quantise weights symmetrically",
                weights.zero_point);
  }
  if (weights.scales.size() != 1 && std::ssize(weights.scales) != channels) {
    throw Error("its weights have {} scales for {} channels", weights.scales.size(), channels);
  }
  if (op.inputs.size() > 2 && graph.input(op, 2).elements() != channels) {
    throw Error("its bias has {} values for {} channels", graph.input(op, 2).elements(), channels);
  }
  channel_rescales(graph, op);
}

// With the tolerance of TFLite Micro's pooling.
void require_same_quantisation(const Tensor& input, const Tensor& output) {
  if (std::abs(input.scale() - output.scale()) > 1e-6 || input.zero_point != output.zero_point) {
    throw Error("'{}' and '{}' differ in scale or zero point; put a QUANTIZE between them",
                input.name, output.name);
  }
}

void require_probabilities(const Tensor& output) {
  if (std::abs(output.scale() * 256 - 1) > 1e-3 || output.zero_point != INT8_MIN) {
    throw Error("its output must have scale 1/256 and zero point -128");
  }
}

void validate_conversion(const Graph& graph, const Op& op) {
  const Tensor& input = graph.input(op);
  const Tensor& output = graph.output(op);
  const bool supported = op.kind == kQuantize ? input.type != kInt32 && is_8_bit(output)
                                              : is_8_bit(input) && output.type == kFloat32;
  if (!supported) {
    throw Error("it cannot convert {} to {}; use int8, uint8 or float32 at the model's edges",
                type_name(input.type), type_name(output.type));
  }
  if (is_8_bit(input) && is_8_bit(output)) linear_parameters(graph, op);
}

// The functions of parameters.h are called for what they throw.
void validate_quantisation(const Graph& graph, const Op& op) {
  const Tensor& output = graph.output(op);
  if (has_weights(op.kind)) validate_filter(graph, op);
  if (op.kind == kAdd) add_parameters(graph, op);
  if (op.kind == kMul) mul_parameters(graph, op);
  if (op.kind == kMean) mean_parameters(graph, op);
  if (op.kind == kRelu) linear_parameters(graph, op);
  if (op.kind == kLeakyRelu) leaky_relu_parameters(graph, op);
  if (op.kind == kHardSwish) hard_swish_parameters(graph, op);
  if (op.kind == kLogistic) logistic_parameters(graph, op);
  if (op.kind == kSoftmax) softmax_parameters(graph, op);
  if (op.kind == kLogistic || op.kind == kSoftmax) require_probabilities(output);
  if (op.kind == kMaxPool || op.kind == kAveragePool || op.kind == kConcatenation) {
    for (const int input : op.inputs) require_same_quantisation(graph.tensors[input], output);
  }
  if (op.kind == kConcatenation && op.activation != Activation::kNone) {
    throw Error("it has a fused activation; make that an operator of its own");
  }
}

void validate_op(const Graph& graph, const Op& op, std::vector<bool>& written) {
  validate_operands(graph, op);
  for (const int input : op.inputs) {
    if (!written[input] && !graph.tensors[input].is_constant()) {
      throw Error("it reads tensor '{}', which nothing has written", graph.tensors[input].name);
    }
  }
  if (op.outputs.empty() || (op.kind != kSplit && op.outputs.size() > 1)) {
    throw Error("it has {} outputs", op.outputs.size());
  }
  const bool converts = op.kind == kQuantize || op.kind == kDequantize;
  for (const int index : op.outputs) {
    const Tensor& output = tensor_at(graph, index);
    if (written[index] || output.is_constant()) {
      throw Error("it writes tensor '{}', which already has a value", output.name);
    }
    written[index] = true;
    validate_operand(output, converts ? 'x' : 'a');
  }
  const Shape shape = output_shape(graph, op);
  for (const int index : op.outputs) {
    if (graph.tensors[index].shape != shape) {
      throw Error("its output is {}, but its inputs make {}; export the model with fixed shapes",
                  shape_text(graph.tensors[index].shape), shape_text(shape));
    }
  }
  if (converts) validate_conversion(graph, op);
  validate_quantisation(graph, op);
}

}  // namespace

void validate_tensor(const Tensor& tensor) {
  const auto refuse = [&](const std::string& cause) {
    throw Error("tensor '{}': {}", tensor.name, cause);
  };
  if (tensor.shape.size() > reference::kMaxRank) {
    refuse(
        fmt::format("rank {} is above the limit of {}", tensor.shape.size(), reference::kMaxRank));
  }
  int64_t bytes = nn::element_bytes(tensor.type);
  for (const int extent : tensor.shape) {
    if (extent < 1) {
      refuse(fmt::format("shape {} is empty or dynamic; export the model with fixed shapes",
                         shape_text(tensor.shape)));
    }
    bytes *= extent;
    if (bytes > kMaxTensorBytes) {
      refuse(fmt::format("shape {} is above the limit of {} MiB", shape_text(tensor.shape),
                         kMaxTensorBytes >> 20));
    }
  }
  if (tensor.is_constant() && std::ssize(tensor.data) != bytes) {
    refuse(
        fmt::format("it has {} bytes of data, but its shape needs {}", tensor.data.size(), bytes));
  }
  if (!is_8_bit(tensor)) return;
  for (const float scale : tensor.scales) {
    if (!std::isfinite(scale) || scale < 0) refuse(fmt::format("its scale is {}", scale));
  }
  const reference::OutputRange range = output_range(tensor);
  if (tensor.zero_point < range.min || tensor.zero_point > range.max) {
    refuse(fmt::format("zero point {} does not fit {}", tensor.zero_point, type_name(tensor.type)));
  }
}

void validate_operands(const Graph& graph, const Op& op) {
  std::string_view letters = traits(op.kind).operands;
  const bool repeats = letters.ends_with('*');
  if (repeats) letters.remove_suffix(1);
  const size_t required = letters.size() - (std::isupper(letters.back()) ? 1 : 0);
  if (op.inputs.size() < required || (!repeats && op.inputs.size() > letters.size())) {
    throw Error("it has {} inputs, and takes {}", op.inputs.size(), letters.size());
  }
  bool computed = false;
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const Tensor& input = tensor_at(graph, op.inputs[i]);
    validate_operand(input, std::tolower(letters[std::min(i, letters.size() - 1)]));
    computed = computed || !input.is_constant();
  }
  if (!computed) throw Error("all its inputs are constants; export the model with them folded");
}

void validate(const Graph& graph) {
  if (graph.ops.size() > kMaxOperators || graph.tensors.size() > kMaxTensors) {
    throw Error("the model has {} operators and {} tensors; the limits are {} and {}",
                graph.ops.size(), graph.tensors.size(), kMaxOperators, kMaxTensors);
  }
  if (graph.ops.empty() || graph.inputs.empty() || graph.outputs.empty()) {
    throw Error("the model needs at least one input, one operator and one output");
  }
  int64_t bytes = 0;
  for (const Tensor& tensor : graph.tensors) {
    validate_tensor(tensor);
    bytes += tensor.bytes();
  }
  if (bytes > kMaxGraphBytes) {
    throw Error("the model's tensors take {} MiB; the limit is {}", bytes >> 20,
                kMaxGraphBytes >> 20);
  }

  std::vector<bool> written(graph.tensors.size());
  for (const int index : graph.inputs) {
    const Tensor& input = tensor_at(graph, index);
    if (written[index] || input.is_constant() || input.type == kInt32) {
      throw Error(
          "input '{}' must be listed once, not be a constant, and be int8, uint8 or float32",
          input.name);
    }
    require_one_scale(input);
    written[index] = true;
  }
  for (size_t i = 0; i < graph.ops.size(); ++i) {
    try {
      validate_op(graph, graph.ops[i], written);
    } catch (const Error& error) {
      throw Error("operator {} ({}): {}", i, op_name(graph.ops[i].kind), error.what());
    }
  }
  for (const int index : graph.inputs) written[index] = false;
  for (const int index : graph.outputs) {
    const Tensor& output = tensor_at(graph, index);
    if (!written[index]) {
      throw Error("output '{}' must be listed once, and be written by an operator", output.name);
    }
    written[index] = false;
  }
}

}  // namespace ocelli
