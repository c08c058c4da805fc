#include "host/toolchain/model/graph.h"

#include <fmt/format.h>

#include "host/toolchain/model/operators.h"

namespace ocelli {

Tensor integer_tensor(const std::vector<int32_t>& values) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(values.data());
  return {.type = ElementType::kInt32,
          .shape = {static_cast<int>(values.size())},
          .data = {bytes, bytes + values.size() * sizeof(int32_t)}};
}

Tensor bias_tensor(const std::vector<int32_t>& values, const Tensor& input, const Tensor& weights) {
  Tensor bias = integer_tensor(values);
  for (const float scale : weights.scales) bias.scales.push_back(input.scale() * scale);
  return bias;
}

std::string_view op_name(OpKind kind) { return traits(kind).builtin.name; }

std::string_view type_name(ElementType type) {
  constexpr std::string_view kNames[] = {"int8", "uint8", "int32", "float32"};
  return kNames[static_cast<int>(type)];
}

std::string shape_text(const Shape& shape) {
  return shape.empty() ? "scalar" : fmt::format("{}", fmt::join(shape, "x"));
}

std::string tensors_text(const Graph& graph, std::span<const int> tensors) {
  std::string text;
  for (const int index : tensors) {
    const Tensor& tensor = graph.tensors[index];
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", type_name(tensor.type),
                        shape_text(tensor.shape));
  }
  return text;
}

bool has_weights(OpKind kind) { return std::holds_alternative<form::Filter>(traits(kind).form); }

int64_t macs(const Graph& graph, const Op& op) {
  if (!has_weights(op.kind)) return 0;
  const Tensor& output = graph.output(op);
  return output.elements() / output.shape.back() * graph.input(op, 1).elements();
}

int64_t macs(const Graph& graph) {
  int64_t total = 0;
  for (const Op& op : graph.ops) total += macs(graph, op);
  return total;
}

size_t joined_bytes(const Graph& graph, std::span<const int> tensors) {
  size_t total = 0;
  for (const int tensor : tensors) total += graph.tensors[tensor].bytes();
  return total;
}

}  // namespace ocelli
