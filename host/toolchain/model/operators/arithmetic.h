// Sums, products, means, softmax and resizing: each has a kernel of its own.
#pragma once

#include "host/toolchain/model/operators/row.h"

namespace ocelli::operators {

inline Shapes broadcast_shape(const Graph& graph, const Op& op) {
  Shape a = graph.input(op, 0).shape, b = graph.input(op, 1).shape;
  if (a.size() < b.size()) std::swap(a, b);
  Shape shape = a;
  for (size_t i = 0; i < b.size(); ++i) {
    int& extent = shape[a.size() - b.size() + i];
    if (extent != b[i] && std::min(extent, b[i]) != 1) {
      throw Error("{} and {} do not broadcast", shape_text(a), shape_text(b));
    }
    extent = std::max(extent, b[i]);
  }
  return {shape};
}

template <typename Table>
OpTraits binary(Builtin builtin, const OpFunction<int>& version, const form::Any& form,
                const OpFunction<void>& check,
                flatbuffers::Offset<Table> (*create)(File&, int8_t activation)) {
  return {.builtin = builtin,
          .version = version,
          .operands = {{kEither, kEither}},
          .shapes = broadcast_shape,
          .form = form,
          .check = check,
          .options = stored_as<Table>(
              [](auto& table, auto&, Op& op) { op.activation = activation(table.activation()); },
              [=](File& file, auto&, const Op& op) { return create(file, code(op.activation)); })};
}

inline OpTraits row(Kind<kAdd>) {
  return binary("ADD", always(2), form::Add{}, add_parameters, schema::CreateAddOptions);
}

inline OpTraits row(Kind<kMul>) {
  const auto version = [](const Graph& graph, const Op& op) {
    return graph.input(op).scale() * graph.input(op, 1).scale() >= graph.output(op).scale() ? 3 : 2;
  };
  return binary("MUL", version, form::Mul{}, mul_parameters, schema::CreateMulOptions);
}

inline Shapes mean_shape(const Graph& graph, const Op& op) {
  const std::vector<bool> reduced = mean_axes(graph, op);
  Shape shape;
  for (size_t d = 0; d < reduced.size(); ++d) {
    if (reduced[d] && !op.get<ReduceOptions>().keep_dims) continue;
    shape.push_back(reduced[d] ? 1 : graph.input(op).shape[d]);
  }
  return {shape};
}

inline OpTraits row(Kind<kMean>) {
  return {.builtin = "MEAN",
          .version = always(2),
          .operands = {{kComputed, kIntegers}},
          .shapes = mean_shape,
          .form = form::Mean{},
          .check = mean_parameters,
          .options =
              stored_as<ReduceOptions>(&schema::MeanOptions::keep_dims, schema::CreateMeanOptions)};
}

inline OpTraits row(Kind<kSoftmax>) {
  const auto shapes = [](const Graph& graph, const Op& op) {
    if (graph.input(op).shape.empty()) throw Error("its input is a scalar, not a vector");
    return same_shape(graph, op);
  };
  return {.builtin = "SOFTMAX",
          .version = always(2),
          .operands = {{kComputed}},
          .shapes = shapes,
          .form = form::Softmax{},
          .check = softmax_parameters,
          .fixed_output = kProbabilities,
          .options = stored_as<SoftmaxOptions>(&schema::SoftmaxOptions::beta,
                                               schema::CreateSoftmaxOptions)};
}

inline Shapes resized_shape(const Graph& graph, const Op& op) {
  const Shape& size = graph.output(op).shape;
  if (size.size() != 4) throw Error("its output is {}, not 1xHxWxC", shape_text(size));
  return {Shape{1, size[1], size[2], image_shape(graph, op)[3]}};
}

inline OpTraits row(Kind<kResizeNearest>) {
  const auto version = [](const Graph&, const Op& op) {
    const auto [corners, centres] = op.get<ResizeOptions>();
    return corners || centres ? 3 : 2;
  };
  const auto read = [](const schema::ResizeOptions& table, const Graph&, Op& op) {
    op.options = ResizeOptions{table.align_corners(), table.half_pixel_centres()};
  };
  const auto write = [](File& file, const Graph&, const Op& op) {
    const auto [corners, centres] = op.get<ResizeOptions>();
    return schema::CreateResizeOptions(file, corners, centres);
  };
  return {.builtin = "RESIZE_NEAREST_NEIGHBOR",
          .version = version,
          .operands = {{kComputed}},
          .shapes = resized_shape,
          .form = form::ResizeNearest{},
          .size_operand = SizeOperand::kHeightAndWidth,
          .options = stored_as<schema::ResizeOptions>(read, write)};
}

}  // namespace ocelli::operators
